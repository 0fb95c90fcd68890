"""Excel and OpenDocument workbooks. A cell is the text that the user sees in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from itertools import islice

from .....core.errors import ConfigError, suggestion
from ...records import DataFile, Record
from ..grid import HEADER_WITHIN, Cells, under_header
from .sheet import Sheet

_MODULE_OF_ENDING = {".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xls", ".ods": "ods"}


def read_workbook(file: DataFile) -> Iterator[Record]:
    reader = import_module(f".{_MODULE_OF_ENDING[file.path.suffix.lower()]}", __name__)
    try:
        with ExitStack() as cleanup:
            for sheet in _chosen(file, reader.open_sheets(file.path, cleanup)):
                yield from under_header(file, _rows(sheet))
    except (ConfigError, OSError):
        raise
    except Exception as error:  # each library has many of its own for a damaged file
        raise ConfigError(f"{file.path} is not a readable workbook ({error}). Save it again as .xlsx.") from None


def _chosen(file: DataFile, sheets: list[Sheet]) -> list[Sheet]:
    """The sheet that the user named, or else the one that has the header. None if all are empty."""
    names = [sheet.name for sheet in sheets]
    if file.sheet and file.sheet not in names:
        hint = suggestion(file.sheet, names) or f" It has: {', '.join(names)}."
        raise ConfigError(f"{file.path} has no sheet `{file.sheet}`.{hint}")
    sheets = [sheet for sheet in sheets if file.sheet in (None, sheet.name)]
    if len(sheets) > 1:
        tops = {sheet.name: list(islice(_filled(sheet), HEADER_WITHIN)) for sheet in sheets}
        headed = [sheet for sheet in sheets if any(map(file.likeness, tops[sheet.name]))]
        sheets = headed or [sheet for sheet in sheets if tops[sheet.name]]
    if len(sheets) > 1:
        listed = ", ".join(sheet.name for sheet in sheets)
        raise ConfigError(f"{file.path} has data in several sheets ({listed}). Pick one with --custom-dataset-sheet.")
    return sheets


def _filled(sheet: Sheet) -> Iterator[list[str]]:
    return (cells for _, cells in sheet.rows() if "".join(cells).strip())


def _rows(sheet: Sheet) -> Iterator[Cells]:
    """A cell that is merged downwards, such as a subject or a passage, belongs to each row that it spans."""
    opening = defaultdict(list)
    for top, bottom, column in sheet.merges():
        if top < bottom:
            opening[top].append((column, bottom))
    spanning: dict[int, tuple[int, str]] = {}  # column -> the last row of its merged cell, and the text
    for number, cells in sheet.rows():
        if spanning and any(cells):
            for column, (bottom, text) in spanning.items():
                if number <= bottom:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
        for column, bottom in opening.get(number, ()):
            spanning[column] = (bottom, cells[column] if column < len(cells) else "")
        yield number, cells
