"""HellaSwag (Zellers et al. 2019, arXiv 1905.07830)."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .utils.choices import checked_letter
from .utils.datasets import get_data_path
from .utils.files import split_files, typed_rows

_FILES = {
    "train": ["train.jsonl", "hellaswag_train.jsonl", "hellaswag_train_sampled25.jsonl"],
    "validation": ["validation.jsonl", "hellaswag_val.jsonl", "hellaswag.jsonl"],
}
_MARKUP = re.compile(r"\[[^\[\]\n]*\]")


class _Line(Struct):
    """The authors' columns, or the last three, which are AISBench's."""

    activity_label: str = ""
    ctx_a: str = ""
    ctx_b: str = ""
    endings: list[str] = []
    label: int | str = ""
    query: str = ""
    choices: list[str] = []
    gold: int | str = ""


def _without_markup(text: str) -> str:
    """WikiHow's tags go as in lm-evaluation-harness. AISBench's file comes that way, so every source agrees."""
    return _MARKUP.sub("", text.strip().replace(" [title]", ". ")).replace("  ", " ")


def _rows(file: Path, context: Callable[[str], str], numbered: bool) -> Rows:
    for line in typed_rows(file, _Line):
        query, endings, gold = line.query, line.choices, line.gold
        if line.ctx_a:
            query = _without_markup(f"{line.activity_label}: {line.ctx_a} {line.ctx_b.capitalize()}")
            endings, gold = [_without_markup(ending) for ending in line.endings], line.label
        if not query or len(endings) != 4:
            raise ConfigError(f"{file} has a row without `ctx_a` and four `endings`. Use the benchmark's own file.")
        letter, options = checked_letter(gold, "0123", file), dict(zip("ABCD", endings, strict=True))
        yield {"query": query, "ctx": context(query), **options, "label": int(gold) if numbered else letter}


def _splits(path: str, context: Callable[[str], str], numbered: bool = False) -> Splits:
    rows = partial(_rows, context=context, numbered=numbered)
    splits = split_files(Path(get_data_path(path, folder="hellaswag")), _FILES, rows)
    return splits | {"test": splits["validation"]}  # the test labels are not public


@LOAD_DATASET.register_module()
class HellaswagDataset(Benchmark):
    """`query` is the activity and the context, `ctx` the context alone. `label` is 0 to 3."""

    @staticmethod
    def read(path: str) -> Splits:
        return _splits(path, lambda query: query.split(": ", 1)[-1], numbered=True)

    def full_size(self) -> int | None:
        return 39905 if self.reader.test_split == "train" else 10042


@LOAD_DATASET.register_module()
class HellaswagDataset_V2(HellaswagDataset):
    """`label` is A to D."""

    @staticmethod
    def read(path: str) -> Splits:
        return _splits(path, lambda query: query.split(": ", 1)[-1])


@LOAD_DATASET.register_module()
class HellaswagDatasetwithICE(HellaswagDataset):
    """`label` is A to D, and `ctx` begins with the activity."""

    @staticmethod
    def read(path: str) -> Splits:
        return _splits(path, str)
