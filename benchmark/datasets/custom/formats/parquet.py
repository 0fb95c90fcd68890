"""Parquet, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....core.errors import ConfigError
from ..records import DataFile, Record

_BATCH_ROWS, _BATCH_BYTES = 2048, 8 * 2**20


def read_parquet(file: DataFile) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    number = 0
    try:
        with parquet.ParquetFile(file.path, buffer_size=_BATCH_BYTES // 8, pre_buffer=False) as table:
            header = tuple(table.schema_arrow.names)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
            for batch in table.iter_batches(min(_BATCH_ROWS, _BATCH_BYTES // (row_bytes + 1) + 1), use_threads=False):
                for values in zip(*map(_values, batch.columns), strict=True):
                    number += 1
                    if not all(value is None or value == "" for value in values):
                        yield number, header, values
    except ArrowException as error:
        raise ConfigError(f"{file.path} is not a readable Parquet file: {error}") from None


def _values(column: Any) -> list[Any]:
    if column.type == "float32":  # widened as it is, 0.1 would be 0.10000000149
        column = column.cast("string").cast("float64")
    return list(column.to_pylist())
