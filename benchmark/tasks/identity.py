"""What makes a question the same question in every run, whatever its row number and its prompt."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ..core.grades import Row
from ..datasets.base import BaseDataset
from ..datasets.entry import DatasetEntry
from ..openicl.table import encode


class Unit(Struct, gc=False):
    """A question as statistics count it."""

    key: str
    category: str | None
    ids: list[int]  # its rows: several where it is asked in several forms, or stands in the data twice


def question_key(dataset: BaseDataset, row: Row) -> str:
    reader = dataset.reader
    if dataset.unit_column:
        identity = row[dataset.unit_column]
    else:
        identity = [row.get(column) for column in (*reader.input_columns, reader.output_column or "")]
    return hashlib.sha256(encode(identity)).hexdigest()[:16]


def category_name(value: Any) -> str:
    return "none" if value in (None, "") else str(value)


def units(entry: DatasetEntry, ids: Iterable[int]) -> list[Unit]:
    """The questions that these rows ask."""
    found: dict[str, Unit] = {}
    group_by = entry.eval_cfg.get("group_by")
    for id in ids:
        row = entry.dataset.test[id]
        key = question_key(entry.dataset, row)
        if key not in found:
            found[key] = Unit(key, category_name(row.get(group_by)) if group_by else None, [])
        found[key].ids.append(id)
    return list(found.values())
