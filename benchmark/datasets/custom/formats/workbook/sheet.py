"""What the reader of each kind of workbook gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

Rows = Iterator[tuple[int, list[str]]]  # numbered from 1; empty rows may be left out
Merge = tuple[int, int, int]  # its first and last row, and the position of its first column


class Sheet(NamedTuple):
    name: str
    rows: Callable[[], Rows]
    merges: Callable[[], Iterable[Merge]]
