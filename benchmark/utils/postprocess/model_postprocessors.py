"""Postprocessors for a model's `pred_postprocessor`."""

from __future__ import annotations

from ...core.registry import TEXT_POSTPROCESSORS
from ...grading.reasoning import split_reasoning

__all__ = ["extract_non_reasoning_content", "extract_non_reasoning_content_raw", "keep_reasoning_content"]


@TEXT_POSTPROCESSORS.register_module(["extract-non-reasoning-content", "extract_non_reasoning_content"])
def extract_non_reasoning_content(
    text: str, think_start_token: str = "<think>", think_end_token: str = "</think>"
) -> str:
    """Needed only for other tags: `<think>` spans are always stored apart."""
    return split_reasoning(text, think_start_token, think_end_token)[1].strip()


@TEXT_POSTPROCESSORS.register_module(["extract-non-reasoning-content-raw", "extract_non_reasoning_content_raw"])
def extract_non_reasoning_content_raw(
    text: str, think_start_token: str = "<think>", think_end_token: str = "</think>"
) -> str:
    """Keeps the answer's white space, such as the indentation of code."""
    return split_reasoning(text, think_start_token, think_end_token, trim=False)[1]


@TEXT_POSTPROCESSORS.register_module(["keep-reasoning-content", "keep_reasoning_content"])
def keep_reasoning_content(text: str) -> str:
    """Changes nothing: reasoning is kept in each prediction's `reasoning`, and is never graded."""
    return text
