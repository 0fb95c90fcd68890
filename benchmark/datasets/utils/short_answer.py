"""The postprocessor of benchmarks whose answers are a few words."""

from __future__ import annotations

from ...core.registry import TEXT_POSTPROCESSORS
from ...grading.short_answer import extract_short_answer


@TEXT_POSTPROCESSORS.register_module(["short_answer_postprocess", "bbh_freeform_postprocess", "bbh-freeform"])
def short_answer_postprocess(text: str) -> str:
    return extract_short_answer(text)
