"""Benchmarks that come in several large files, which are found by a pattern and read a few rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import ConfigError
from ...core.grades import Row
from .files import json_lines

_ROWS_AT_ONCE = 16


def data_files(place: Path, *patterns: str) -> list[Path]:
    """The files of the first pattern that has any. A file given by name is the data."""
    for pattern in patterns:
        if found := [place] if place.is_file() else sorted(place.glob(pattern)):
            return found
    raise ConfigError(
        f"{place} has no {' or '.join(patterns[:2])}. Put the benchmark's own files there, "
        "or get them with --download and a new --data-dir."
    )


def streamed_records(file: Path) -> Iterator[Row]:
    return _parquet_records(file) if file.suffix == ".parquet" else json_lines(file)


def _parquet_records(file: Path) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as table:
            for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                yield from batch.to_pylist()
    except (ArrowException, OSError) as error:
        raise ConfigError(f"Cannot read {file}: {error}") from None
