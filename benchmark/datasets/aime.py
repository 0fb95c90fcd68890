"""The American Invitational Mathematics Examination: two papers of 15 problems a year."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET
from .base import Benchmark
from .card import Card, Proof
from .utils.download import Hub, ModelScope
from .utils.files import first_file, typed_rows
from .utils.llm_judge import LLMJudgeDataset
from .utils.problems import without_directive

_QUESTION = ("problem", "Problem", "question", "origin_prompt", "prompt")
_ANSWER = ("answer", "Answer", "gold_answer")


def _problems(path: str, card: Card, *other_names: str) -> Iterator[Row]:
    place = card.locate(path)
    papers = [paper for number in ("I", "II") if (paper := place / f"{card.folder}-{number}.jsonl").is_file()]
    for file in [place] if place.is_file() else papers or [first_file(place, "test.jsonl", *other_names)]:
        for number, row in enumerate(typed_rows(file, Row), 1):
            question, answer = (
                next((str(row[name]) for name in names if row.get(name) not in (None, "")), None)
                for names in (_QUESTION, _ANSWER)
            )
            if question is None or answer is None:
                raise ConfigError(f"{file}, row {number} needs a `problem` and an `answer`.")
            # Sources write the same integer as 025 or 25, and one as an angle.
            digits = answer.strip().removesuffix("^\\circ")
            yield {
                "question": without_directive(question),
                "answer": (digits.lstrip("0") or "0") if digits.isdecimal() else answer,
            }


def _card(year: int, source: Hub, proof: Proof) -> Card:
    licence = "the problems belong to the Mathematical Association of America"
    copy = ModelScope(f"evalscope/aime{year % 100}")
    return Card(
        f"aime{year}", "", licence, source, {"test": 30}, {"test": ["test.jsonl"]}, modelscope=copy, proof=proof
    )


AIME_2024 = _card(2024, Hub("Maxwell-Jia/AIME_2024", splits={"test": "train"}), "golds")
AIME_2025 = _card(2025, Hub("math-ai/aime25"), "recorded run")
AIME_2026 = _card(2026, Hub("math-ai/aime26"), "golds")


@LOAD_DATASET.register_module()
class Aime2024Dataset(Benchmark):
    card = AIME_2024

    @staticmethod
    def read(path: str) -> Iterator[Row]:
        return _problems(path, AIME_2024, "aime.jsonl")


@LOAD_DATASET.register_module()
class Aime2025Dataset(Benchmark):
    card = AIME_2025

    @staticmethod
    def read(path: str) -> Iterator[Row]:
        return _problems(path, AIME_2025, "aime2025.jsonl")


@LOAD_DATASET.register_module()
class Aime2026Dataset(Benchmark):
    """Its column is `problem`, as in AISBench's configs."""

    card = AIME_2026

    @staticmethod
    def read(path: str) -> Iterator[Row]:
        for row in _problems(path, AIME_2026, "aime2026.jsonl", "aime26.jsonl"):
            yield {"problem": row["question"], "answer": row["answer"]}


class Aime2025JDGDataset(LLMJudgeDataset):
    pass
