"""Benchmarks that come in several large files, which are found by a pattern and read a few rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...core.errors import ConfigError
from ...core.grades import Row
from .files import json_lines, parquet_rows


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
    return parquet_rows(file) if file.suffix == ".parquet" else json_lines(file)
