"""MathVista: mathematical reasoning on charts, figures and photographs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.libraries import text_library
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.choice_or_value import ChoiceOrValueEvaluator, letters_of
from .utils.download import Download, Hub, ModelScope
from .utils.files import json_document
from .utils.pictured import pictured_records, save_pictured, with_references
from .utils.shards import data_files

_IN_BRACKETS = re.compile(r"\(([a-zA-Z])\)")


def _save(saving: Download) -> None:
    save_pictured(saving, "testmini.jsonl", saving.rows("testmini"), CARD.sizes["testmini"])


CARD = Card(
    folder="mathvista",
    paper="Lu et al. 2024, arXiv 2310.02255",
    licence="CC BY-SA 4.0",
    source=Hub("AI4Math/MathVista"),
    modelscope=ModelScope("evalscope/MathVista"),
    sizes={"testmini": 1000},
    aliases={"test": "testmini"},  # the answers of the real test split are not public
    save=_save,
    proof="recorded run",
)


def _records(place: Path) -> Iterator[Row]:
    files = data_files(place, "**/testmini*.parquet", "testmini.jsonl*", "testmini.json*")
    if ".json" not in files[0].suffixes:
        yield from pictured_records(files, "query", "answer", "answer_type")
        return
    # The authors' repository keys its rows by id, and has the prompts in a file of their own.
    queries = json_document(data_files(files[0].parent, "query*.json*")[0], dict[str, str])
    for key, record in json_document(files[0], dict[str, Row]).items():
        if key not in queries or "answer" not in record:
            raise ConfigError(f"{files[0]}: problem {key} has no query or no answer. Use the benchmark's own files.")
        yield with_references(record, files[0].parent) | {"query": queries[key]}


@LOAD_DATASET.register_module()
class MathVistaDataset(Benchmark):
    """`answer` is the right option's letter, where there are options."""

    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        for record in _records(CARD.locate(path)):
            row = {name: record.get(name) for name in ("pid", "query", "options", "images", "answer_type", "precision")}
            answer, options = str(record["answer"]), record["options"]
            if options and answer not in options:
                raise ConfigError(f"The answer of problem {row['pid']} is not one of its choices.")
            gold = ascii_uppercase[options.index(answer)] if options else answer
            yield row | {"answer": gold, "task": (record.get("metadata") or {}).get("task")}


@ICL_EVALUATORS.register_module()
class MathVistaOfficialEvaluator(SampleEvaluator):
    """The authors' rule for what a judge extracted (lupantech/MathVista@53d525874bdd, evaluation/)."""

    def prepare(self, options: Any) -> None:
        text_library("rapidfuzz", "MathVista's rule")

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        extracted, gold = str(answer).strip(), row["answer"]
        if options := row["options"]:
            return Grade(_chosen(extracted, row) == options[ascii_uppercase.index(gold)])
        try:
            if row["answer_type"] == "integer":
                extracted = str(int(float(extracted)))
            elif row["answer_type"] == "float":
                extracted = str(round(float(extracted), int(row["precision"] or 0)))
        except (ValueError, OverflowError):
            return Grade(False)
        return Grade(extracted == gold)


def _chosen(extracted: str, row: Row) -> str:
    """The option with that letter; else the one nearest by edit distance."""
    by_letter: dict[str, str] = dict(zip(letters_of(row), row["options"], strict=True))
    extracted = bracketed[1].upper() if (bracketed := _IN_BRACKETS.search(extracted)) else extracted
    distance = text_library("rapidfuzz.distance.Levenshtein", "MathVista's rule").distance
    return by_letter.get(extracted) or min(by_letter.values(), key=lambda option: distance(extracted, option))


MathVistaEvaluator = ChoiceOrValueEvaluator
