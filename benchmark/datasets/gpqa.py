"""GPQA: graduate-level science questions."""

from __future__ import annotations

import csv
import io
import random
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted, published_rule
from ..openicl.icl_evaluator import AccEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.datasets import candidates
from .utils.download import SIMPLE_EVALS, ModelScope, Web
from .utils.files import csv_rows, first_file

# The authors publish the password; it only keeps the questions away from crawlers.
_ARCHIVE_PASSWORD = b"deserted-untie-orchid"
_COLUMNS = ("Question", "Correct Answer", "Incorrect Answer 1", "Incorrect Answer 2", "Incorrect Answer 3")
# ANSWER_PATTERN_MULTICHOICE of openai/simple-evals.
_SIMPLE_EVALS_PATTERN = re.compile(r"(?i)Answer[ \t]*:[ \t]*\$?([A-D])\$?")


CARD = Card(
    folder="gpqa",
    paper="Rein et al. 2023, arXiv 2311.12022",
    licence="CC BY 4.0; the authors ask that questions are not published",
    source=SIMPLE_EVALS,
    sizes={"test": 198},
    files={"test": ["gpqa_diamond.csv"]},
    summary_rows=("GPQA_diamond",),
    modelscope=ModelScope("AI-ModelScope/gpqa_diamond", splits={"test": "train"}),
    proof="golds",
)
ARCHIVE = Card(  # it stays encrypted, as its authors ask
    folder="gpqa_all",
    paper=CARD.paper,
    licence=CARD.licence,
    source=Web.github("idavidrein/gpqa"),
    sizes={"gpqa_main": 448, "gpqa_extended": 546},
    save=lambda saving: zipfile.ZipFile(saving.file("dataset.zip")).close(),
    configs=("gpqa_main", "gpqa_extended"),
    summary_rows=(),
    proof="golds",
)


def _file(path: str, name: str) -> Path:
    names = (name, f"dataset/{name}", "dataset.zip")
    for place in candidates(path, "gpqa"):
        if found := [file for file in (place, *(place / name for name in names)) if file.is_file()]:
            return found[0]
    if name != "gpqa_diamond.csv" and path.rstrip("/") == "ais_bench/datasets/gpqa":
        # The simple-evals download has the diamond set alone.
        return first_file(ARCHIVE.locate("ais_bench/datasets/gpqa_all"), *names)
    return first_file(CARD.locate(path), *names)


def _records(path: str, name: str) -> Iterator[list[str]]:
    """The question, the right option, then the three wrong ones."""
    file = _file(path, name)
    rows = csv.DictReader(_unzipped(file, name)) if file.suffix == ".zip" else csv_rows(file, *_COLUMNS)
    for number, row in enumerate(rows, 1):
        if blank := [column for column in _COLUMNS if not (row.get(column) or "").strip()]:
            raise ConfigError(f"{file}: question {number} has no `{blank[0]}`. Fetch the file again.")
        yield [row[column] for column in _COLUMNS]


def _unzipped(archive: Path, name: str) -> io.StringIO:
    try:
        with zipfile.ZipFile(archive) as members:
            text = members.read(f"dataset/{name}", _ARCHIVE_PASSWORD).decode("utf-8-sig")
    except (zipfile.BadZipFile, KeyError, RuntimeError) as error:
        raise ConfigError(f"Cannot read dataset/{name} in {archive}: {error}") from None
    return io.StringIO(text, newline="")


def _row(record: list[str], order: Sequence[int]) -> Row:
    """The gold is found by position, since two diamond questions repeat an option."""
    question, *options = record
    shown = [options[place] for place in order]
    return {"question": question, **dict(zip("ABCD", shown, strict=True)), "answer": "ABCD"[order.index(0)]}


@LOAD_DATASET.register_module()
class GPQADataset(Benchmark):
    """AISBench's option order: the golds run D, C, B, A, D, ..."""

    card = CARD

    confidential = True

    @staticmethod
    def read(path: str, name: str = "gpqa_diamond.csv") -> Rows:
        for number, record in enumerate(_records(path, name), 1):
            yield _row(record, [(number + place) % 4 for place in range(4)])

    def full_size(self) -> int | None:
        name = Path(self.keys.get("name", "gpqa_diamond")).stem
        return CARD.sizes["test"] if name == "gpqa_diamond" else ARCHIVE.sizes.get(name)


@LOAD_DATASET.register_module()
class GPQASimpleEvalDataset(GPQADataset):
    """simple-evals' option orders: the whole set four times, each row shuffled by one seeded generator."""

    unit_column = "question"

    @staticmethod
    def read(path: str, name: str = "gpqa_diamond.csv") -> Rows:
        generator = random.Random(0)
        return [_row(record, generator.sample(range(4), 4)) for record in list(_records(path, name)) * 4]

    def full_size(self) -> int | None:
        return size * 4 if (size := super().full_size()) else None


@ICL_EVALUATORS.register_module()
class GPQAEvaluator(AccEvaluator):
    pass


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=extract_choice)
def GPQA_Simple_Eval_postprocess(text: str) -> str | None:
    """The first match, as in simple-evals, even where the reply goes on to change its mind."""
    match = _SIMPLE_EVALS_PATTERN.search(text)
    return Extracted(match[1], "simple-evals pattern", match.span(1)) if match else None
