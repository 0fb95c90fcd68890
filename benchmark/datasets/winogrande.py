"""WinoGrande (Sakaguchi et al. 2019, arXiv 1907.10641)."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .utils.choices import checked_letter
from .utils.datasets import get_data_path
from .utils.files import split_files, typed_rows

_FILES = {
    "train": ["train.jsonl", "train_xl.jsonl", "train_xs.jsonl"],
    "train_xs": ["train_xs.jsonl", "train.jsonl"],
    "validation": ["validation.jsonl", "dev.jsonl"],
}


class _Line(Struct):
    sentence: str
    option1: str
    option2: str
    answer: str | int


def _rows(file: Path) -> Rows:
    for line in typed_rows(file, _Line):
        before, _, after = line.sentence.partition("_")
        yield {
            "prompt": line.sentence,
            "only_option1": line.option1,
            "only_option2": line.option2,
            "opt1": before + line.option1 + after,
            "opt2": before + line.option2 + after,
            "before": before,
            "cont": after,
            "answer": checked_letter(line.answer, "12", file),
        }


@LOAD_DATASET.register_module(["WinograndeDatasetV2", "WinograndeDatasetV3"])
class WinograndeDatasetV2(Benchmark):
    """`opt1` and `opt2` are the sentence filled in. `before` and `cont` are the text around the blank."""

    @staticmethod
    def read(path: str) -> Splits:
        splits = split_files(Path(get_data_path(path, folder="winogrande")), _FILES, _rows)
        return splits | dict.fromkeys(("dev", "test"), splits["validation"])  # the test labels are not public

    def full_size(self) -> int | None:
        return None if self.reader.test_split.startswith("train") else 1267


WinograndeDatasetV3 = WinograndeDatasetV2
