"""SuperGPQA: graduate-level questions in 285 fields, with up to ten options."""

from __future__ import annotations

from string import ascii_uppercase

from msgspec import Struct

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter, lettered
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows


class _Line(Struct):
    question: str
    options: list[str]
    answer_letter: str
    discipline: str = ""


CARD = Card(
    folder="supergpqa",
    paper="M-A-P Team 2025, arXiv 2502.14739",
    licence="ODC-By",
    source=Hub("m-a-p/SuperGPQA", splits={"test": "train"}),
    sizes={"test": 26529},
    files={"test": ["SuperGPQA-all.jsonl"]},
    modelscope=ModelScope("m-a-p/SuperGPQA", splits={"test": "train"}),
    proof="stand-in",
)


@LOAD_DATASET.register_module()
class SuperGPQADataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        for line in typed_rows(file, _Line):
            yield {
                "question": line.question,
                "options": line.options,
                "options_str": lettered(line.options, ")"),
                "answer": checked_letter(line.answer_letter, ascii_uppercase[: len(line.options)], file),
                "discipline": line.discipline,
            }
