"""`reader_cfg`: which splits, rows and columns of a dataset are used."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..core.errors import ConfigError, suggestion
from .table import Table

_SLICE = re.compile(r"\[\s*(-?\d+)?\s*:\s*(-?\d+)?\s*(?::\s*(-?[1-9]\d*)?\s*)?\]")
_SAME_SPLIT = {"val": "validation", "validation": "val"}
Range = str | int | float | None


class DatasetReader:
    """`dataset` is rows, or a mapping from split to rows. A split may be a function, called when needed."""

    def __init__(
        self,
        dataset: Any,
        input_columns: Sequence[str] | str,
        output_column: str | None,
        train_split: str = "train",
        test_split: str = "test",
        train_range: Range = None,
        test_range: Range = None,
        limit: int | None = None,
        input_template: Any = None,
        output_template: Any = None,
    ) -> None:
        self.input_columns = input_columns.split() if isinstance(input_columns, str) else list(input_columns)
        self.output_column = output_column
        if not isinstance(dataset, Iterable) or isinstance(dataset, str):
            raise ConfigError(f"`load` must return a Dataset, a DatasetDict or a list of dicts, not {dataset!r:.40}.")
        if not isinstance(dataset, Mapping):
            if test_split not in ("test", "train"):
                raise ConfigError(f"It has a single table of rows, and no split `{test_split}`.")
            table = dataset if isinstance(dataset, Table) else Table(dataset)
            dataset = dict.fromkeys((train_split, test_split), table)
        self._splits, self._train_split, self._train_range = dataset, train_split, train_range
        self.test_split = test_split
        whole = self._split(test_split)
        self.available = len(whole)
        self.test = whole.select(_positions(test_range, len(whole))[:limit])
        if not len(self.test):
            raise ConfigError(
                f"Its split `{test_split}` has no rows" + (f" in {test_range}" if test_range else "") + "."
            )
        columns = self.test.column_names
        if output_column and output_column not in columns:
            hint = suggestion(output_column, columns) or f" Its columns: {', '.join(columns)}."
            raise ConfigError(f"It has no column `{output_column}`.{hint}")

    @cached_property
    def train(self) -> Table:
        whole = self._split(self._train_split)
        return whole.select(_positions(self._train_range, len(whole)))

    def get_max_out_len(self) -> list[Any] | None:
        """Each row's own output limit, for users' inferencers."""
        return self.test["max_out_len"] if "max_out_len" in self.input_columns else None

    def _split(self, name: str) -> Table:
        found = name if name in self._splits else _SAME_SPLIT.get(name, name)
        if found not in self._splits:
            raise ConfigError(f"It has no split `{name}`, only: {', '.join(self._splits)}.")
        rows = self._splits[found]
        rows = rows() if callable(rows) else rows
        return rows if isinstance(rows, Table) else Table(rows)


def _positions(wanted: Range, size: int) -> Sequence[int]:
    if isinstance(wanted, str):
        if not (match := _SLICE.fullmatch(wanted.strip())):
            raise ConfigError(f"The range {wanted!r} is not a slice such as '[:100]'.")
        return range(size)[slice(*(int(part) if part else None for part in match.groups()))]
    if wanted is None or not 0 < wanted < size:
        return range(size)
    count = int(wanted * size) if wanted < 1 else int(wanted)
    positions = list(range(size))
    random.Random(count).shuffle(positions)
    return positions[:count]
