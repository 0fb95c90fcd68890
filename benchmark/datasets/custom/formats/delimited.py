"""CSV and TSV, with whichever separator the header uses."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import chain, islice

from ....core.redaction import log
from ..records import ROW_LIMIT, DataFile, Record
from .grid import HEADER_WITHIN, Cells, under_header

_DELIMITERS = ",;\t|"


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
    reader = csv.reader(chain(top, lines), delimiter=delimiter, strict=True, skipinitialspace=spaced)

    def rows() -> Iterator[Cells]:
        number = 1
        try:
            for cells in reader:
                if reader.line_num > number and _holds_rows(cells, delimiter):
                    message = "%s: a quote joins rows %d to %d into one. If they are separate, double that quote."
                    log.warning(message, file.path, number, reader.line_num)
                yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise file.too_large(number) from None
            fix = 'Put the whole cell in quotes, and write each quote inside it as "".'
            raise file.fault(number, f"a quote is not closed where its cell ends. {fix}") from None

    return under_header(file, rows())


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    """Whether each line of a record would be a whole row by itself."""
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in delimiter.join(cells).split("\n"))
