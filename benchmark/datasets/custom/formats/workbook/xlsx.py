"""Excel's present format.

openpyxl knows how each cell is shown, and reads a row at a time. calamine is ten times as fast, but knows no number
formats and keeps every cell up to the farthest in memory. So it reads the large sheets for which neither matters.
"""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from .number_formats import REGIONAL_FORMATS, displayed
from .sheet import Merge, Rows, Sheet

LARGE = 2**20  # bytes of a sheet's XML
_PLAIN_FORMATS = {0, 49}  # General and Text
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LAST_ROW = re.compile(rb'(?s).*row r="(\d+)"')
_PAST_Z = re.compile(rb' r="[A-Z][A-Z]')


def open_sheets(path: Path, cleanup: ExitStack) -> list[Sheet]:
    book = _Book(path, cleanup)
    sheets = (_Sheet(book, sheet.name, part.target) for sheet, part in book.reader.parser.find_sheets())
    return [Sheet(sheet.name, sheet.rows, sheet.merges) for sheet in sheets if "chartsheet" not in sheet.part]


class _Book:
    """openpyxl's reader, which we stop short of reading all the workbook's texts until a sheet needs them."""

    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        self.path, self.reader = path, ExcelReader(path, read_only=True, data_only=True, keep_links=False)
        self.archive: ZipFile = cleanup.enter_context(self.reader.archive)
        warnings.filterwarnings("ignore", module="openpyxl")  # about what it could not write back
        self.reader.read_manifest()
        self.reader.read_workbook()
        apply_stylesheet(self.archive, self.reader.wb)
        self.is_plain = {style.numFmtId for style in self.reader.wb._cell_styles} <= _PLAIN_FORMATS

    @cached_property
    def texts(self) -> list[str]:
        self.reader.read_strings()
        return list(self.reader.shared_strings)


class _Worksheet(ReadOnlyWorksheet):  # type: ignore[misc]
    def _get_size(self) -> None:
        """The size that a file states is often wrong, and would cut rows off."""


class _Sheet:
    def __init__(self, book: _Book, name: str, part: str) -> None:
        self._book, self.name, self.part = book, name, part

    def _pieces(self) -> Iterator[bytes]:
        """The XML, cut between tags."""
        rest = b""
        with self._book.archive.open(self.part) as xml:
            for chunk in iter(partial(xml.read, 2**20), b""):
                piece, _, rest = (rest + chunk).rpartition(b">")
                yield piece

    @cached_property
    def _outline(self) -> tuple[list[bytes], int]:
        """Its merged ranges, and at most how many cells lie in the rectangle that it spans."""
        merged, height, width = [], 0, 26
        for piece in self._pieces():
            merged += _MERGE.findall(piece)
            height = int(row[1]) if (row := _LAST_ROW.match(piece)) else height
            width = 16_384 if _PAST_Z.search(piece) else width
        return merged, (height or 2**20) * width

    def merges(self) -> list[Merge]:
        corners = (range_boundaries(cells.decode()) for cells in self._outline[0])
        return [(top, bottom, left - 1) for left, top, _, bottom in corners]

    def rows(self) -> Rows:
        size = self._book.archive.getinfo(self.part).file_size
        is_dense = size > LARGE and self._outline[1] < size // 4
        return self._stored_values() if is_dense and self._book.is_plain else self._shown_values()

    def _stored_values(self) -> Rows:
        from python_calamine import CalamineWorkbook

        # Its releases for Python 3.10 have no such keyword.
        loading: dict[str, Any] = {"load_merged_cells": False} if sys.version_info >= (3, 11) else {}
        with closing(CalamineWorkbook.from_path(self._book.path)) as book:
            sheet = book.get_sheet_by_name(self.name, **loading)
        margin = [""] * (sheet.start or (0, 0))[1]  # its rows begin at the first column in use
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield number, margin + [value if type(value) is str else displayed(value) for value in values]

    def _shown_values(self) -> Rows:
        sheet = _Worksheet(self._book.reader.wb, self.name, self.part, self._book.texts)
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if cells:
                yield number, list(map(_shown, cells))


def _shown(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":  # an error, such as #N/A, is no answer
        return ""
    if isinstance(cell.value, str):
        return str(unescape(cell.value))
    return displayed(cell.value, REGIONAL_FORMATS.get(cell.style_array.numFmtId) or cell.number_format)
