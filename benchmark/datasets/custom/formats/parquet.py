"""Parquet, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.errors import ConfigError
from ..records import DataFile, Record


def read_parquet(file: DataFile) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    number = 0
    try:
        with parquet.ParquetFile(file.path) as table:
            header = tuple(table.schema_arrow.names)
            for batch in table.iter_batches(batch_size=2048, use_threads=False):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    if not all(value is None or value == "" for value in values):
                        yield number, header, values
    except ArrowException as error:
        raise ConfigError(f"{file.path} is not a readable Parquet file: {error}") from None
