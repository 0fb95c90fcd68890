"""Reads a user's file one record at a time, by its ending."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ....core.errors import ConfigError
from ....openicl.table import encode
from ..records import ROW_LIMIT, DataFile, Record
from .delimited import read_delimited
from .json_rows import read_json
from .parquet import read_parquet
from .workbook import read_workbook

_READERS: dict[str, Callable[[DataFile], Iterator[Record]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    ".parquet": read_parquet,
}


def holds_only_text(file: DataFile) -> bool:
    """In such a format, a list is written into its cell."""
    return _READERS.get(file.path.suffix.lower()) in (read_delimited, read_workbook)


def pads_objects(file: DataFile) -> bool:
    """In such a format, each object of a column has all the others' fields too, as null."""
    return _READERS.get(file.path.suffix.lower()) is read_parquet


def read_records(file: DataFile) -> Iterator[Record]:
    read = _READERS.get(ending := file.path.suffix.lower())
    if not read or not file.path.is_file():
        raise ConfigError(f"{file.path} is not a file with one of these endings: {', '.join(_READERS)}.")
    if file.sheet and read is not read_workbook:
        raise ConfigError(f"--custom-dataset-sheet is for workbooks, and {file.path} is a {ending} file.")
    empty = True
    try:
        for record in read(file):
            if len(encode(record[2])) > ROW_LIMIT:
                raise file.too_large(record[0])
            empty = False
            yield record
    except OSError as error:
        raise ConfigError(f"Cannot read {file.path}: {error.strerror or error}.") from None
    if empty:
        raise ConfigError(f"{file.path} has no rows of data.")
