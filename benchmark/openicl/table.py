"""Rows, packed, so that a dataset costs little more memory than its file. Large rows wait on disk."""

from __future__ import annotations

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import IO, Any, NamedTuple, overload

import msgspec

from ..core.errors import ConfigError
from ..core.grades import Row
from ..store.folder import jsonable

encode = msgspec.json.Encoder(enc_hook=jsonable).encode
_LARGE_ROW = 16_384  # bytes
_DOCUMENT_START = 8192  # characters


class _OnDisk(NamedTuple):
    offset: int
    size: int
    document: int  # a hash of how its largest value begins


_Packed = bytes | _OnDisk  # only ever our own pickles or JSON


class Table:
    """Indexed like a Hugging Face `Dataset`: a number gives a row, a name gives a column."""

    def __init__(self, rows: Iterable[Mapping[str, Any]] = (), json_only: bool = False) -> None:
        """`json_only` promises that JSON holds the rows without loss, which saves packing them twice."""
        self._packed: list[_Packed] = []
        self._scratch: IO[bytes] | None = None
        self._unpack: Callable[[bytes], Row] = msgspec.json.decode if json_only else pickle.loads
        checksum = hashlib.sha256()
        for row in rows:
            if type(row) is not dict:
                if not isinstance(row, Mapping):
                    raise ConfigError(f"A dataset's rows must be dicts, not {type(row).__name__}.")
                row = dict(row)
            checksum.update(text := encode(row))
            packed = text if json_only else pickle.dumps(row)
            self._packed.append(packed if len(packed) <= _LARGE_ROW else self._put_on_disk(packed, row))
        self.sha256 = checksum.hexdigest()

    def _put_on_disk(self, packed: bytes, row: Row) -> _OnDisk:
        import tempfile

        try:
            self._scratch = self._scratch or tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the table)
            offset = self._scratch.tell()
            self._scratch.write(packed)
            self._scratch.flush()
        except OSError as error:
            raise ConfigError(
                f"Cannot put large rows on disk: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None
        largest = max((value if isinstance(value, str) else encode(value) for value in row.values()), key=len)
        return _OnDisk(offset, len(packed), hash(largest[:_DOCUMENT_START]))

    def _bytes(self, packed: _Packed) -> bytes:
        if isinstance(packed, bytes):
            return packed
        assert self._scratch
        return os.pread(self._scratch.fileno(), packed.size, packed.offset)

    @property
    def has_large_rows(self) -> bool:
        return self._scratch is not None

    def by_document(self, positions: Iterable[int]) -> list[int]:
        """The same positions, but that large rows which begin with the same document follow the first of them."""
        groups: dict[object, list[int]] = {}
        for position in positions:
            packed = self._packed[position]
            groups.setdefault((packed.document,) if isinstance(packed, _OnDisk) else position, []).append(position)
        return [position for group in groups.values() for position in group]

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[Row]:
        return map(self._unpack, map(self._bytes, self._packed))

    @overload
    def __getitem__(self, key: int) -> Row: ...

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...

    def __getitem__(self, key: int | str) -> Any:
        if isinstance(key, str):
            return [row.get(key) for row in self]
        return self._unpack(self._bytes(self._packed[key]))

    @property
    def column_names(self) -> list[str]:
        return list(self[0]) if self._packed else []

    def select(self, positions: Iterable[int]) -> Table:
        """The checksum stays that of the whole."""
        part = copy(self)
        part._packed = [self._packed[position] for position in positions]
        return part

    def same_row(self, position: int, other: Table, other_position: int) -> bool:
        return self._bytes(self._packed[position]) == other._bytes(other._packed[other_position])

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
