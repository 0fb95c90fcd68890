"""The American Invitational Mathematics Examination: two papers of 15 problems a year."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET
from .base import Benchmark
from .card import Card
from .utils.download import Hub
from .utils.files import first_file, typed_rows
from .utils.llm_judge import LLMJudgeDataset

_QUESTION = ("problem", "Problem", "question", "origin_prompt")
_ANSWER = ("answer", "Answer", "gold_answer")


def _problems(path: str, card: Card, aisbench_name: str) -> Iterator[Row]:
    place = card.locate(path)
    papers = [paper for number in ("I", "II") if (paper := place / f"{card.folder}-{number}.jsonl").is_file()]
    for file in [place] if place.is_file() else papers or [first_file(place, "test.jsonl", aisbench_name)]:
        for number, row in enumerate(typed_rows(file, Row), 1):
            question, answer = (
                next((str(row[name]) for name in names if row.get(name) not in (None, "")), None)
                for names in (_QUESTION, _ANSWER)
            )
            if question is None or answer is None:
                raise ConfigError(f"{file}, row {number} needs a `problem` and an `answer`.")
            # Sources write the same integer as 025 or 25, and one as an angle.
            digits = answer.strip().removesuffix("^\\circ")
            yield {"question": question, "answer": (digits.lstrip("0") or "0") if digits.isdecimal() else answer}


def _card(year: int, source: Hub | None) -> Card:
    licence = "the problems belong to the Mathematical Association of America"
    return Card(f"aime{year}", "", licence, source, sizes={"test": 30}, files={"test": ["test.jsonl"]})


AIME_2024 = _card(2024, Hub("Maxwell-Jia/AIME_2024", splits={"test": "train"}))
AIME_2025 = _card(2025, Hub("math-ai/aime25"))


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
    """For AISBench's configs. Its columns keep their names, and it has no download."""

    card: ClassVar[Card] = _card(2026, None)

    @staticmethod
    def read(path: str) -> Iterator[Row]:
        for row in _problems(path, Aime2026Dataset.card, "aime2026.jsonl"):
            yield {"problem": row["question"], "answer": row["answer"]}


class Aime2025JDGDataset(LLMJudgeDataset):
    pass
