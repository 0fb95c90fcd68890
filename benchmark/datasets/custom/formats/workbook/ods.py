"""OpenDocument spreadsheets, which store each cell's text as it is shown."""

from __future__ import annotations

import re
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from .sheet import Merge, Rows, Sheet

_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "text", "office")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_NEGATIVE = re.compile("(?<!E)[-\u2212(△▲▼]")
_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14
_Run = tuple[int, int, list[str]]  # the first row's number, how often it repeats, and its cells


def open_sheets(path: Path, cleanup: ExitStack) -> list[Sheet]:
    sheets: list[Sheet] = []
    runs: list[_Run] = []
    merges: list[Merge] = []
    number = 1
    for _, element in iterparse(cleanup.enter_context(ZipFile(path)).open("content.xml")):
        if element.tag == f"{_TABLE}table-row":
            count = min(int(element.get(f"{_TABLE}number-rows-repeated", 1)), _MOST_ROWS)
            if cells := _cells(element, number, merges):
                runs.append((number, count, cells))
            number += count
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheets.append(Sheet(element.get(f"{_TABLE}name", ""), partial(_rows, runs), merges.copy))
            runs, merges, number = [], [], 1
    return sheets


def _rows(runs: list[_Run]) -> Rows:
    return ((first + offset, list(cells)) for first, count, cells in runs for offset in range(count))


def _cells(row: Element, number: int, merges: list[Merge]) -> list[str]:
    """Up to the last that is not empty. The row's merged cells are added to `merges`."""
    cells: list[str] = []
    column = 0
    for cell in row:
        count = min(int(cell.get(f"{_TABLE}number-columns-repeated", 1)), _MOST_COLUMNS - column)
        if height := cell.get(f"{_TABLE}number-rows-spanned"):
            merges.append((number, number + int(height) - 1, column))
        if text := _shown(cell):
            cells += [""] * (column - len(cells)) + [text] * count
        column += count
    return cells


def _shown(cell: Element) -> str:
    """A number that is negative only by its colour gets its minus sign."""
    text, value = "\n".join(map(_text, cell.findall(f"{_TEXT}p"))), cell.get(f"{_OFFICE}value", "")
    lacks_minus = value.startswith("-") and re.search("[1-9]", text) and not _NEGATIVE.search(text)
    return f"-{text.strip()}" if lacks_minus else text or value


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _MOST_COLUMNS)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
