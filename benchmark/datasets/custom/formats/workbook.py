"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any

from ....core.errors import ConfigError, suggestion
from ..records import DataFile, Record, as_text
from .grid import HEADER_WITHIN, Cells, under_header

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def read_workbook(file: DataFile) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook

    has_merges = file.path.suffix.lower() != ".ods"  # calamine does not read them there
    # Its releases for Python 3.10 always load them, and have no such keyword.
    loading: dict[str, Any] = {"load_merged_cells": has_merges} if sys.version_info >= (3, 11) else {}
    try:
        with closing(CalamineWorkbook.from_path(file.path)) as book:
            if file.sheet and file.sheet not in book.sheet_names:
                hint = suggestion(file.sheet, book.sheet_names) or f" It has: {', '.join(book.sheet_names)}."
                raise ConfigError(f"{file.path} has no sheet `{file.sheet}`.{hint}")
            sheets = [
                book.get_sheet_by_name(name, **loading) for name in book.sheet_names if file.sheet in (None, name)
            ]
    except CalamineError as error:
        raise ConfigError(f"{file.path} is not a readable workbook ({error}). Save it again as .xlsx.") from None
    sheets = [sheet for sheet in sheets if sheet.height]
    headed = [s for s in sheets if any(file.likeness(cells) for _, cells in islice(_rows(s), HEADER_WITHIN))]
    if len(sheets := headed or sheets) > 1:
        names = ", ".join(sheet.name for sheet in sheets)
        raise ConfigError(f"{file.path} has data in several sheets ({names}). Pick one with --custom-dataset-sheet.")
    for sheet in sheets:
        yield from under_header(file, _rows(sheet, sheet.merged_cell_ranges or () if has_merges else ()))


def _rows(sheet: CalamineSheet, merges: Iterable[tuple[tuple[int, int], tuple[int, int]]] = ()) -> Iterator[Cells]:
    """A cell that is merged downwards, such as a subject or a passage, belongs to each row that it spans."""
    left = (sheet.start or (0, 0))[1]  # rows begin at the first column in use
    opening = defaultdict(list)
    for (top, column), (bottom, _) in merges:
        if top < bottom and 0 <= column - left < sheet.width:
            opening[top].append((column - left, bottom))
    spanning: dict[int, tuple[int, str]] = {}  # column -> the last row of its merged cell, and the text
    for position, values in enumerate(sheet.iter_rows()):
        cells = [value if type(value) is str else as_text(value) for value in values]
        if spanning and any(cells):
            for column, (bottom, text) in spanning.items():
                cells[column] = text if position <= bottom else cells[column]
        for column, bottom in opening.get(position, ()):
            spanning[column] = (bottom, cells[column])
        yield position + 1, cells
