"""PIQA (Bisk et al. 2020, arXiv 1911.11641)."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct, structs

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .utils.choices import checked_letter
from .utils.datasets import get_data_path
from .utils.files import split_files, text_lines, typed_rows

_FILES = {"train": ["train.jsonl"], "validation": ["valid.jsonl", "dev.jsonl"]}


class _Line(Struct):
    goal: str
    sol1: str
    sol2: str


def _rows(file: Path) -> Rows:
    label_file = file.with_name(f"{file.stem}-labels.lst")
    lines, labels = list(typed_rows(file, _Line)), "".join(text_lines(label_file)).split()
    if len(lines) != len(labels):
        raise ConfigError(f"{file} has {len(lines)} questions, but {label_file} has {len(labels)} labels.")
    for line, label in zip(lines, labels, strict=True):
        yield {**structs.asdict(line), "answer": checked_letter(label, "01", label_file), "label": int(label)}


@LOAD_DATASET.register_module(["PIQADataset", "PIQADatasetV2"])
class PIQADataset(Benchmark):
    """`label` is 0 or 1; `answer` is A or B."""

    @staticmethod
    def read(path: str) -> Splits:
        return split_files(Path(get_data_path(path, folder="piqa")), _FILES, _rows)

    def full_size(self) -> int | None:
        return 16113 if self.reader.test_split == "train" else 1838


PIQADatasetV2 = PIQADataset
