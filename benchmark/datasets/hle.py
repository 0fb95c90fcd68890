"""Humanity's Last Exam: questions at the edge of expert knowledge, graded by a judge."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ..core.grades import Grade, Row
from ..core.images import image_reference
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import typed_rows
from .utils.llm_judge import LLMJudgeDataset

_WITHOUT_IMAGE = 2158
_BIN = 100  # answers in each bin of the calibration error
# A field of the judge's reply, at the start of a line or as a key of a JSON object.
_FIELD = r"""(?im)(?:^[\s*#>`\[\d.-]{0,8}|(?<!\\)")%s[*`"\]]{0,3}\s?:[\s*`"']{0,6}%s"""
_CORRECT = re.compile(_FIELD % ("correct", r"(yes|no)\b(?!\W{0,3}(?:/|or\b))"))
_CONFIDENCE = re.compile(_FIELD % ("confidence", r"(\d{1,3}(?:\.\d{1,9})?)"))


class _Question(Struct):
    id: str
    question: str
    answer: str
    image: str | None = ""  # a data URL
    answer_type: str = ""
    category: str = ""


def _save(saving: Download) -> None:
    rows = ({name: row[name] for name in _Question.__struct_fields__} for row in saving.rows("test"))
    saving.write_lines("test.jsonl", rows, CARD.sizes["test"])


CARD = Card(
    folder="hle",
    paper="Phan et al. 2025, arXiv 2501.14249",
    licence="MIT; the authors ask that questions are not published",
    source=Hub("cais/hle"),
    modelscope=ModelScope("cais/hle"),
    sizes={"test": 2500},
    files={"test": ["test.jsonl", "test-00000-of-00001.parquet", "data/test-00000-of-00001.parquet"]},
    save=_save,
    summary_rows=("hle_text_only-judge",),
    proof="stand-in",
)


def _questions(file: Path) -> Iterator[Row]:
    return map(structs.asdict, typed_rows(file, _Question))


@LOAD_DATASET.register_module()
class HLETextDataset(Benchmark):
    """The questions that have no image."""

    card = CARD

    confidential = True

    @staticmethod
    def read(path: str) -> Rows:
        return (row for row in _questions(CARD.file(path)) if not row.pop("image"))

    def full_size(self) -> int | None:
        return _WITHOUT_IMAGE


@LOAD_DATASET.register_module()
class HLEDataset(Benchmark):
    """Every question, with its image if it has one."""

    card = CARD
    confidential = True

    @staticmethod
    def read(path: str) -> Rows:
        for row in _questions(CARD.file(path)):
            image = row.pop("image")
            yield row | {"content": row["question"], "images": [image_reference(image)] if image else []}


@TEXT_POSTPROCESSORS.register_module()
def hle_verdict(text: str) -> str:
    """Such as "yes, 85%". The last field of each name counts, since the judge first quotes the response."""
    verdicts, confidences = _CORRECT.findall(text), _CONFIDENCE.findall(text)
    if not verdicts:
        return ""
    confidence = min(float(confidences[-1]), 100) if confidences else 100  # the prompt's value for none
    return f"{verdicts[-1].lower()}, {confidence:g}%"


@ICL_EVALUATORS.register_module()
class HLEEvaluator(SampleEvaluator):
    """Scores a judge's verdicts, and how well the model's stated confidence matches them."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        verdict, _, confidence = str(answer).partition(", ")
        if verdict not in ("yes", "no"):
            return Grade(failed=True)
        return Grade(verdict == "yes", pooled=(float(confidence.rstrip("%")), verdict == "yes"))

    def pooled_metrics(self, pooled: Sequence[Any]) -> dict[str, float]:
        """The authors' script leaves out the last, most confident bin. Reports quote that figure, so both are given."""
        ranked = sorted(pooled, key=lambda answer: answer[0])
        starts = range(0, max(1, len(ranked) // _BIN) * _BIN, _BIN)
        bins = [ranked[start : start + _BIN] for start in starts[:-1]] + [ranked[starts[-1] :]]
        squares = [sum(confidence - 100 * right for confidence, right in each) ** 2 / len(each) for each in bins]
        errors = {"calibration_error": squares[:-1], "calibration_error_all_bins": squares}
        return {name: math.sqrt(sum(parts) / len(ranked)) for name, parts in errors.items() if parts}


@ICL_EVALUATORS.register_module()
class HLEJudgeEvaluator(HLEEvaluator):
    """For AISBench's config, which gives it the judge's whole reply."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        return super().grade(hle_verdict(str(answer)), reference, row)


HLEJGDataset = LLMJudgeDataset
