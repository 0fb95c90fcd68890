"""Notices an unquoted comma that shifts a row's cells into columns which the row had left out."""

from __future__ import annotations

import re

from ..records import ANSWER_NAMES, DataFile, column_key

_CELL_START = re.compile(r"\0(?: |\d{3})")  # a quick test for `_IN_TEXT`, on cells joined by \0
_QUOTED = re.compile(r'"[^"]*"')
# As in a sentence, "red, or blue?", and in a number, "1,000 apples". The group is the rest of the cell.
_IN_TEXT = re.compile(r",(?:(?<=[\w)],) (?=[\w$(])|(?<=\d,)(?=0\d\d\b|\d{3}[ ?]))([^,\n]*)")
_READS_ON = re.compile(r"[a-z]\S* |.*\?")
_NOT_SPACED = re.compile(r",[^\s,]")
_MOST_VALUES = 10_000  # of the last column that are remembered


class StrayCommas:
    """A comma that reads like text is refused if there is a second sign of a shift.

    That is a row which is longer than others in the file, a cell which goes on with the sentence before it, or a last
    cell, after the answer, whose value no other row has.
    """

    def __init__(self, file: DataFile, header: list[str]) -> None:
        self._file, self._header = file, header
        self._shortest = 0  # cells in a row; 0 until the header has passed
        self._suspect: tuple[int, int, str] | None = None  # the row's number, its length, and the words
        self._may_leave_last = any(column_key(name) in ANSWER_NAMES for name in header[:-1])
        self._last_values: set[str] = set()  # of the rows that raise no doubt
        self._odd_last: dict[str, tuple[int, str]] = {}  # by the value, the row's number and the words

    def see(self, number: int, line: str, cells: list[str]) -> None:
        if not self._shortest:
            self._shortest = len(cells) if cells == self._header else 0
            return
        if 1 < len(cells) < self._shortest:
            self._shortest = len(cells)
        if _CELL_START.search("\0".join(cells)) and not "".join(cells[len(self._header) :]).strip():
            self._look_closer(number, _QUOTED.sub('""', line), len(cells))
        elif len(self._last_values) < _MOST_VALUES and cells:
            self._last_values.add(cells[-1])
        if self._suspect and self._suspect[1] > self._shortest:
            self._refuse(self._suspect[0], self._suspect[2])

    def end(self) -> None:
        for value, (number, words) in self._odd_last.items():
            if value not in self._last_values:
                self._refuse(number, words)

    def _look_closer(self, number: int, bare: str, length: int) -> None:
        # A row typed with a space after every comma has none that stands out.
        if not (comma := _IN_TEXT.search(bare)) or not _NOT_SPACED.search(bare):
            return
        words = bare[max(0, comma.start() - 20) : comma.end()][:60]
        if _READS_ON.match(comma[1]) and " " in bare[: comma.start()].rpartition(",")[2]:
            self._refuse(number, words)
        if self._may_leave_last and not bare[comma.end() :].strip() and len(self._odd_last) < _MOST_VALUES:
            self._odd_last.setdefault(comma[1].strip(), (number, words))
        if not self._suspect or length > self._suspect[1]:
            self._suspect = (number, length, words)

    def _refuse(self, number: int, words: str) -> None:
        fix = "Put quotes around a cell that holds a comma, and no space after a comma between cells."
        raise self._file.fault(number, f"the comma in {words!r} seems to be part of a cell's text. {fix}")
