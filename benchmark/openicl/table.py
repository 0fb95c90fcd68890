"""Rows in memory, packed, so that a large dataset costs little more than its file."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, overload

import msgspec

from ..core.errors import ConfigError
from ..core.grades import Row
from ..store.folder import jsonable

encode = msgspec.json.Encoder(enc_hook=jsonable).encode


class Table:
    """Indexed like a Hugging Face `Dataset`: a number gives a row, a name gives a column."""

    def __init__(self, rows: Iterable[Mapping[str, Any]] = (), json_only: bool = False) -> None:
        """`json_only` promises that JSON holds the rows without loss, which saves packing them twice."""
        self._packed: list[bytes] = []  # only ever our own pickles
        self._unpack: Callable[[bytes], Row] = msgspec.json.decode if json_only else pickle.loads
        checksum = hashlib.sha256()
        for row in rows:
            if type(row) is not dict:
                if not isinstance(row, Mapping):
                    raise ConfigError(f"A dataset's rows must be dicts, not {type(row).__name__}.")
                row = dict(row)
            checksum.update(text := encode(row))
            self._packed.append(text if json_only else pickle.dumps(row))
        self.sha256 = checksum.hexdigest()

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[Row]:
        return map(self._unpack, self._packed)

    @overload
    def __getitem__(self, key: int) -> Row: ...

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...

    def __getitem__(self, key: int | str) -> Any:
        return [row.get(key) for row in self] if isinstance(key, str) else self._unpack(self._packed[key])

    @property
    def column_names(self) -> list[str]:
        return list(self[0]) if self._packed else []

    def select(self, positions: Iterable[int]) -> Table:
        """The checksum stays that of the whole."""
        part = copy(self)
        part._packed = [self._packed[position] for position in positions]
        return part

    def same_row(self, position: int, other: Table, other_position: int) -> bool:
        return self._packed[position] == other._packed[other_position]

    def to_dataset(self) -> Any:
        from datasets import Dataset

        rows = list(self)
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in names}
        return Dataset.from_dict({name: _of_one_type(values) for name, values in columns.items()})


def _of_one_type(values: list[Any]) -> list[Any]:
    """Arrow cannot hold a column of numbers and texts, so such a column becomes text."""
    import pyarrow

    try:
        pyarrow.array(values)
    except (pyarrow.ArrowException, OverflowError):
        return [value if value is None or isinstance(value, str) else encode(value).decode() for value in values]
    return values
