"""PIQA: the better of two ways to do a physical task."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Hub, ModelScope
from .utils.files import text_lines, typed_rows


class _Line(Struct):
    goal: str
    sol1: str
    sol2: str
    label: int | None = None  # the authors keep it in a file of its own


def _rows(file: Path) -> Rows:
    label_file = file.with_name(f"{file.stem}-labels.lst")
    lines = list(typed_rows(file, _Line))
    labels = [str(line.label) for line in lines if line.label is not None] or "".join(text_lines(label_file)).split()
    if len(lines) != len(labels):
        raise ConfigError(f"{file} has {len(lines)} questions, but {label_file} has {len(labels)} labels.")
    for line, label in zip(lines, labels, strict=True):
        yield {
            "goal": line.goal,
            "sol1": line.sol1,
            "sol2": line.sol2,
            "answer": checked_letter(label, "01", label_file),
            "label": int(label),
        }


def _from_choices(row: Row) -> Row:
    first, second = row["choices"]
    return {"goal": row["question"], "sol1": first, "sol2": second, "label": "AB".index(row["answer"])}


CARD = Card(
    folder="piqa",
    paper="Bisk et al. 2020, arXiv 1911.11641",
    licence="AFL-3.0",
    source=Hub("baber/piqa"),
    sizes={"train": 16113, "validation": 1838},
    files={"train": ["train.jsonl"], "validation": ["valid.jsonl", "dev.jsonl"]},
    modelscope=ModelScope("extraordinarylab/piqa", row=_from_choices),
    proof="golds",
)


@LOAD_DATASET.register_module(["PIQADataset", "PIQADatasetV2"])
class PIQADataset(Benchmark):
    """`label` is 0 or 1; `answer` is A or B."""

    card = CARD
    rows = staticmethod(_rows)


PIQADatasetV2 = PIQADataset
