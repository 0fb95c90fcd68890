"""CSV and TSV, with whichever separator the header uses."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import chain, islice, tee

from ....core.redaction import log
from ..records import ROW_LIMIT, DataFile, Record
from .grid import HEADER_WITHIN, Cells, under_header
from .stray_commas import StrayCommas

_DELIMITERS = ",;\t|"
_QUOTING = 'Put the whole cell in quotes, and write each quote inside it as "".'


def read_delimited(file: DataFile) -> Iterator[Record]:
    csv.field_size_limit(ROW_LIMIT)
    lines = file.lines()
    top = list(islice(lines, HEADER_WITHIN))
    tries = [(next(csv.reader([line[:10_000]], delimiter=mark)), mark) for line in top for mark in _DELIMITERS]
    header, delimiter = max(tries, key=lambda each: file.likeness(each[0]), default=([], ","))
    if not file.likeness(header):
        first = [each for each in tries if any(each[0])][: len(_DELIMITERS)]
        header, delimiter = max(first, key=lambda each: len(each[0]), default=([], ","))
    if len(header) == 1 and file.path.suffix.lower() == ".tsv":
        delimiter = "\t"
    spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    return under_header(file, _rows(file, chain(top, lines), header, delimiter, spaced))


def _rows(file: DataFile, lines: Iterator[str], header: list[str], delimiter: str, spaced: bool) -> Iterator[Cells]:
    lines, again = tee(lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    commas = StrayCommas(file, header) if delimiter == "," and len(header) > 2 and not spaced else None
    number = 1
    try:
        for cells in reader:
            line = next(again)
            if reader.line_num > number:
                joined = [line, *islice(again, reader.line_num - number)]
                _check_joined(file, number, joined, delimiter, len(header))
                line = "".join(joined)
            if commas:
                commas.see(number, line, cells)
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise file.too_large(number) from None
        raise file.fault(number, f"a quote is not closed where its cell ends. {_QUOTING}") from None
    if commas:
        commas.end()


def _check_joined(file: DataFile, number: int, lines: list[str], delimiter: str, width: int) -> None:
    """Looks at a record of several lines, each of which may have been meant as a row."""
    counts = [line.count(delimiter) for line in lines if line.strip()]
    # A row of its own has a question and an answer, though it may lack its last cells.
    if width < 2 or not all(0 < count < width for count in counts) or sum(counts) < width:
        return
    joins = f"a quote joins rows {number} to {number + len(lines) - 1} into one"
    if delimiter == "\t" and file.path.suffix.lower() != ".csv":  # TSV is often written with no quoting at all
        raise file.fault(number, f"{joins}. {_QUOTING} If a cell does hold tabs and lines, save the file as CSV.")
    if min(counts) == width - 1:
        log.warning("%s: %s. If they are separate, double that quote.", file.path, joins)
