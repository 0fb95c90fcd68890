"""Finds the header and the rows in a grid of text cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ....core.redaction import log
from ..records import DataFile, Record, column_key

HEADER_WITHIN = 50  # lines
_NO_ROW = ("", "```", "```csv", "```tsv")  # a table copied from a chat keeps its fence
Cells = tuple[int, Sequence[Any]]


def under_header(file: DataFile, rows: Iterator[Cells]) -> Iterator[Record]:
    """Passes over empty rows, a title, and repeats of the header."""
    filled = (row for row in rows if "".join(row[1]).strip() not in _NO_ROW)
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        return
    place = max(range(len(top)), key=lambda position: file.likeness(top[position][1]))
    header_row, names = top[place]
    if place:
        log.info("%s: the header is in row %d; the text above it is taken as a title.", file.path, header_row)
    header = tuple(name.strip() for name in names)
    width = max(position for position, name in enumerate(header, 1) if name)
    header = header[:width]
    keys = [column_key(name) for name in header]
    spellings = {spelling for key in keys for spelling in (key, key.replace("_", " "))} | {n.casefold() for n in header}
    for number, cells in chain(top[place + 1 :], filled):
        if len(cells) >= width and cells[width - 1].strip().casefold() in spellings:  # a quick test
            again = [column_key(cell[:200]) for cell in cells[:width]]
            if again == keys:
                log.info("%s: row %d repeats the header, and is passed over.", file.path, number)
                continue
            if sorted(again) == sorted(keys):
                raise file.fault(number, "it repeats the header in another order. Give all rows the same order.")
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                fix = "Name every column, and put quotes around a cell that holds the separator."
                raise file.fault(number, f"it has {len(cells)} cells, but the header has {width}. {fix}")
            cells = [*cells[:width], *[""] * (width - len(cells))]
        yield number, header, cells
