"""TriviaQA, closed-book."""

from __future__ import annotations

import ast
import csv
import string
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.extracted import Extracted
from ..grading.overlap import best_overlap, squad_tokens
from ..grading.short_answer import extract_short_answer
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import json_document, split_files, text_lines, typed_rows


def _authors_files(split: str) -> list[str]:
    return [f"unfiltered-web-{split}.json", f"qa/wikipedia-{split}.json", f"wikipedia-{split}.json"]


_EXAMPLE_FILES = {"train": ["train.jsonl", "trivia-test.qa.csv", *_authors_files("train")]}
_SCORED_FILES = {"validation": ["validation.jsonl", "trivia-dev.qa.csv", *_authors_files("dev")]}
_PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation + "‘’´", " "))


class _HubAnswer(Struct):
    aliases: list[str]
    value: str = ""


class _HubLine(Struct):
    question: str
    answer: _HubAnswer


class _AuthorsAnswer(Struct, rename="pascal"):
    aliases: list[str]
    value: str = ""


class _AuthorsLine(Struct, rename="pascal"):
    question: str
    answer: _AuthorsAnswer


class _AuthorsFile(Struct, rename="pascal"):
    data: list[_AuthorsLine]


def _tab_separated(file: Path) -> Iterator[_HubLine]:
    """AISBench's files: the question, a tab, and the answers as a Python list."""
    for number, cells in enumerate(csv.reader(text_lines(file), delimiter="\t"), 1):
        try:
            if "".join(cells).strip():
                question, answers = cells
                yield _HubLine(question, _HubAnswer(msgspec.convert(ast.literal_eval(answers), list[str])))
        except (ValueError, SyntaxError, msgspec.ValidationError):
            raise ConfigError(f"{file}, row {number} is not a question, a tab and a list of answers.") from None


def _rows(file: Path, as_examples: bool) -> Rows:
    if file.suffix == ".json":
        lines: Any = json_document(file, _AuthorsFile).data
    else:
        lines = _tab_separated(file) if file.suffix == ".csv" else typed_rows(file, _HubLine)
    for line in lines:
        if not (aliases := list(dict.fromkeys(filter(None, [line.answer.value, *line.answer.aliases])))):
            raise ConfigError(f"{file} has a question with no answer. Use a split with answers.")
        yield {"question": line.question, "answer": aliases[0] if as_examples else aliases}


def _save(saving: Download) -> None:
    saving.write_lines("train.jsonl", islice(saving.rows("train"), 100))  # it gives only the examples
    saving.split("validation", "validation.jsonl", CARD.sizes["validation"])


CARD = Card(
    folder="triviaqa",
    paper="Joshi et al. 2017, arXiv 1705.03551",
    licence="Apache-2.0",
    source=Hub("mandarjoshi/trivia_qa", "rc.nocontext"),
    sizes={"validation": 17944},
    aliases={"dev": "validation"},
    save=_save,
    modelscope=ModelScope("evalscope/trivia_qa", "rc.nocontext"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class TriviaQADataset(Benchmark):
    """`answer` lists the accepted names; in the examples, which AISBench calls `test`, it is the main one."""

    card = CARD

    @staticmethod
    def read(path: str) -> Splits:
        place = CARD.locate(path)
        examples = split_files(place, _EXAMPLE_FILES, partial(_rows, as_examples=True))["train"]
        scored = split_files(place, _SCORED_FILES, partial(_rows, as_examples=False))["validation"]
        return {"train": examples, "test": examples, "validation": scored, "dev": scored}

    def __init__(self, abbr: str = "", reader_cfg: dict[str, Any] | None = None, **keys: Any) -> None:
        if (reader_cfg or {}).get("test_split", "test") in ("train", "test"):
            raise ConfigError("Only its `validation` split has all the accepted answers, so no other can be scored.")
        super().__init__(abbr, reader_cfg, **keys)


@ICL_EVALUATORS.register_module()
class TriviaQAEvaluator(SampleEvaluator):
    """The authors' exact match, as `score`, and their F1, each against the best of the accepted names."""

    metrics = ("score", "f1")

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if not isinstance(answer, Extracted):  # AISBench's config has no postprocessor
            answer = extract_short_answer(answer) or answer.strip().partition("\n")[0]
        exact, f1 = best_overlap(_spaced(answer), map(_spaced, reference), squad_tokens)
        return Grade(exact, {"score": 100.0 * exact, "f1": 100 * f1})


def _spaced(text: str) -> str:
    """The authors' normal form is SQuAD's, but punctuation becomes a space."""
    return text.translate(_PUNCTUATION_TO_SPACE).strip() or text
