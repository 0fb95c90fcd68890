"""LongBench v2: multiple-choice questions on contexts of 8,000 to two million words."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted, published_rule
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import typed_rows
from .utils.lengths import means


def _save(saving: Download) -> None:
    saving.file("data.json")


CARD = Card(
    folder="longbench_v2",
    paper="Bai et al. 2024, arXiv 2412.15204",
    licence="Apache-2.0",
    source=Hub("zai-org/LongBench-v2"),
    modelscope=ModelScope("ZhipuAI/LongBench-v2"),
    sizes={"test": 503},
    files={"test": ["data.json", "data.jsonl", "data.jsonl.gz"]},
    save=_save,
    proof="recorded run",
)


class _Question(msgspec.Struct):
    context: str
    question: str
    choice_A: str
    choice_B: str
    choice_C: str
    choice_D: str
    answer: str
    difficulty: str = ""
    length: str = ""


def _questions(file: Path) -> Iterator[_Question]:
    """The one list of 465 MB is decoded a row at a time."""
    if file.suffix != ".json":
        yield from typed_rows(file, _Question)
        return
    try:
        with file.open("rb") as opened:
            mapped = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        for row in msgspec.json.decode(mapped, type=list[msgspec.Raw]):
            yield msgspec.json.decode(row, type=_Question)
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise ConfigError(f"Cannot read {file}: {error}. Use the benchmark's own file.") from None


@LOAD_DATASET.register_module()
class LongBenchv2Dataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        for question in _questions(CARD.file(path)):
            yield {name: text.strip() for name, text in msgspec.structs.asdict(question).items()}


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=extract_choice)
def longbench_v2_official_postprocess(text: str) -> str:
    """THUDM/LongBench@2e00731f8d0b, pred.py"""
    plain = text.replace("*", "")
    found = re.search(r"The correct answer is \(([A-D])\)", plain) or re.search(r"The correct answer is ([A-D])", plain)
    return Extracted(found[1], "The correct answer is") if found else ""


@ICL_EVALUATORS.register_module()
class LongBenchv2Evaluator(SampleEvaluator):
    """Accuracy, and that of the easy and the hard questions."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        return Grade(answer == reference, pooled=(row["difficulty"], 100.0 * (answer == reference)))

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return self.grade(None, reference, row)

    def pooled_metrics(self, pooled: Sequence[Any]) -> dict[str, float]:
        return {f"accuracy_{difficulty}": score for difficulty, score in sorted(means(pooled).items()) if difficulty}
