"""Reads the files that benchmarks come in."""

from __future__ import annotations

import csv
import gzip
import shlex
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ...core.errors import ConfigError
from ...core.grades import Row

Record = TypeVar("Record")
_ROWS_AT_ONCE = 16
_GET_THE_FILE = "Put the benchmark's own file there, or get it with --download and a new --data-dir."


class AbsentSubset(ConfigError):
    """This copy of a benchmark lacks a subject, and has others."""


def absent_subset(lacks: str, held: Iterable[str]) -> AbsentSubset:
    return AbsentSubset(f"{lacks}. To run what is there, add --subsets {shlex.join(held)}")


def require_subset(folder: Path, name: str, known: Iterable[str], *patterns: str) -> None:
    """`patterns` are the names that a subject's file may have, with {} for the subject."""

    def is_there(subject: str) -> bool:
        return any((folder / pattern.format(subject)).is_file() for pattern in patterns)

    if not is_there(name) and (held := list(filter(is_there, known))):
        raise absent_subset(f"{folder} has no {patterns[0].format(name)}", held)


def first_file(folder: Path, *names: str, fix: str = _GET_THE_FILE) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise ConfigError(f"{folder} has no {' or '.join(names)}. {fix}")


def split_files(
    place: Path, names: Mapping[str, Sequence[str]], rows: Callable[[Path], Iterable[Row]], examples: str = "train"
) -> dict[str, Callable[[], Iterable[Row]]]:
    """Each split is read from the first of its file names in the folder. A file given by name is every split."""

    def fix(missing: str) -> str:
        if missing.startswith(examples):
            return f"{_GET_THE_FILE} It gives the examples, which a zero-shot config (see --list) does not need."
        scored = (split for split in names if not split.startswith(examples))
        held = next((split for split in scored if any((place / name).is_file() for name in names[split])), None)
        return f"To score the split that it has, add --split {held}" if held else _GET_THE_FILE

    def read(split: str) -> Iterable[Row]:
        return rows(place if place.is_file() else first_file(place, *names[split], fix=fix(split)))

    return {split: partial(read, split) for split in names}


def text_lines(path: Path) -> Iterator[str]:
    """A name that ends in .gz is unpacked. Any line ending reads as a newline, also in a CSV cell, as in AISBench."""
    opener: Any = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise ConfigError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def csv_records(
    lines: Iterable[str], source: object, columns: int | None = None, delimiter: str = ","
) -> Iterator[list[str]]:
    csv.field_size_limit(sys.maxsize)
    reader = csv.reader(lines, delimiter=delimiter)
    for cells in reader:
        if not any(map(str.strip, cells)):
            continue
        if columns and len(cells) != columns:
            raise ConfigError(f"{source}, line {reader.line_num}: {len(cells)} columns, where {columns} are expected.")
        yield cells


def json_lines(path: Path, *required: str) -> Iterator[Row]:
    for number, line in enumerate(text_lines(path), 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=dict)
        except msgspec.MsgspecError as error:
            raise ConfigError(f"{path}, line {number}: {error}. Each line must be a JSON object.") from None
        if missing := [key for key in required if key not in row]:
            raise ConfigError(f"{path}, line {number} has no `{missing[0]}`.")
        yield row


def csv_rows(path: Path, *required: str, mend: Callable[[list[str]], list[str]] = list) -> Iterator[Row]:
    """The rows of a file whose first line names the columns. Names that are not `required` are in lower case.

    `mend` is given each record that has the wrong number of cells.
    """
    first_line = next(filter(str.strip, text_lines(path)), "")
    records = csv_records(text_lines(path), path, delimiter=max(",;\t", key=first_line.count))
    spelling = {column.lower(): column for column in required}
    header = [spelling.get(name := cell.strip().lower(), name) for cell in next(records, [])]
    if missing := [column for column in required if column not in header]:
        raise ConfigError(f"{path} has no column `{missing[0]}` in its first line.")
    for number, record in enumerate(records, 1):
        cells = record if len(record) == len(header) else mend(record)
        if len(cells) != len(header):
            raise ConfigError(f"{path}, row {number}: {len(cells)} columns, where {len(header)} are expected.")
        yield dict(zip(header, cells, strict=True))


def typed_rows(path: Path, kind: type[Record]) -> Iterator[Record]:
    """The rows of a JSON Lines or Parquet file, checked against `kind`. Other columns are passed over."""
    is_parquet, decode = path.suffix == ".parquet", msgspec.json.Decoder(kind).decode
    rows: Iterable[Any] = parquet_rows(path) if is_parquet else text_lines(path)
    for number, row in enumerate(rows, 1):
        try:
            if is_parquet:
                yield msgspec.convert(row, kind)
            elif row.strip():
                yield decode(row)
        except msgspec.MsgspecError as error:
            raise ConfigError(f"{path}, row {number}: {error}. Use the benchmark's own file.") from None


def parquet_rows(path: Path) -> Iterator[Row]:
    """A few at a time, since a row may hold images or a whole book."""
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as table:
            for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                yield from batch.to_pylist()
    except (ArrowException, OSError) as error:
        raise ConfigError(f"Cannot read {path}: {error}") from None


def json_document(path: Path, kind: type[Record]) -> Record:
    try:
        return msgspec.json.decode("".join(text_lines(path)), type=kind)
    except msgspec.MsgspecError as error:
        raise ConfigError(f"{path}: {error}. Use the benchmark's own file.") from None
