"""Excel's format until 2003."""

from __future__ import annotations

import io
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import xlrd

from .number_formats import REGIONAL_FORMATS, displayed
from .sheet import Merge, Rows, Sheet


def open_sheets(path: Path, cleanup: ExitStack) -> list[Sheet]:
    book = cleanup.enter_context(xlrd.open_workbook(path, io.StringIO(), formatting_info=True, ragged_rows=True))
    return [Sheet(sheet.name, partial(_rows, sheet), partial(_merges, sheet)) for sheet in book.sheets()]


def _merges(sheet: Any) -> list[Merge]:
    return [(top + 1, bottom, left) for top, bottom, left, _ in sheet.merged_cells]


def _rows(sheet: Any) -> Rows:
    for number, cells in enumerate(sheet.get_rows(), 1):
        yield number, [_shown(sheet.book, cell) for cell in cells]


def _shown(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return displayed(bool(cell.value))
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else str(cell.value)
    key = book.xf_list[cell.xf_index].format_key
    value = xlrd.xldate_as_datetime(cell.value, 1) if book.datemode and cell.ctype == xlrd.XL_CELL_DATE else cell.value
    return displayed(value, REGIONAL_FORMATS.get(key) or book.format_map[key].format_str or "General")
