"""General loaders, for configs that bring their own prompt and grading."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.registry import LOAD_DATASET
from ...openicl.table import Table
from ..base import BaseDataset, Benchmark
from ..utils.datasets import candidates, get_data_path
from .cells import RowError, output_limit
from .formats import read_records
from .meta import read_meta
from .records import DataFile, Header, column_key

_BUILDERS = ("json", "csv", "parquet", "text", "arrow")


@LOAD_DATASET.register_module()
class CustomDataset(Benchmark):
    """Every column of a file. Those that `reader_cfg` names are found whatever their case and spacing."""

    def __init__(self, abbr: str = "", reader_cfg: dict[str, Any] | None = None, **keys: Any) -> None:
        reading = reader_cfg or {}
        inputs = reading.get("input_columns") or []
        self._columns = (*(inputs.split() if isinstance(inputs, str) else inputs), reading.get("output_column"))
        super().__init__(abbr, reader_cfg, **keys)
        if "max_out_len" in self.test.column_names and "max_out_len" not in self.reader.input_columns:
            self.reader.input_columns.append("max_out_len")

    def _loader(self) -> Any:
        loader = super()._loader()
        return partial(loader, _columns=self._columns) if loader is CustomDataset.read else loader

    @staticmethod
    def read(
        path: str,
        file_name: str | None = None,
        meta_path: str = "",
        local_mode: bool = True,
        encoding: str | None = None,
        sheet: str | None = None,
        *,
        _columns: tuple[str | None, ...] = (),
    ) -> Table:
        place = Path(get_data_path(path), file_name or "")
        wanted = [name for name in _columns if name]
        file = DataFile(place, frozenset(column_key(name) for name in wanted if len(name) > 1), encoding, sheet)
        return read_meta(place, meta_path)[0].apply(Table(_rows(file, wanted, _columns[-1] if _columns else None)))


def _rows(file: DataFile, wanted: list[str], gold: str | None) -> Iterator[Row]:
    spelling = {column_key(name): name for name in (*wanted, "max_tokens")}
    seen: Header = ()
    names: list[str] = []
    scored = None
    for number, header, values in read_records(file):
        if header is not seen:
            respelled = (spelling.get(column_key(name), name) for name in header)
            seen, names = header, [old if new in header else new for old, new in zip(header, respelled, strict=True)]
            if repeated := [name for name in wanted if names.count(name) > 1]:
                raise file.fault(number, f"two columns are called `{repeated[0]}`. Rename one of them.")
        row = dict(zip(names, values, strict=True))
        scored = gold in row if scored is None else scored
        if scored and gold not in row:
            raise file.fault(number, f"it has no `{gold}`. Fill it in, or delete the row.")
        if "max_tokens" in row:
            try:
                row["max_out_len"] = output_limit(row["max_tokens"])
            except RowError as error:
                raise file.fault(number, str(error)) from None
        yield row


@LOAD_DATASET.register_module()
class HFDataset(BaseDataset):
    """The entry's keys go to `datasets.load_dataset`: a name on the hub, a folder, or `data_files`."""

    @staticmethod
    def load(path: str, **keys: Any) -> Any:
        from datasets import load_dataset

        if "data_files" in keys:
            keys["data_files"] = _found(keys["data_files"])
        try:
            return load_dataset(path if path in _BUILDERS else _found(path), **keys)
        except Exception as error:  # it has an error class for each of its many sources
            raise ConfigError(f"`datasets` could not load `{path}`: {error.__cause__ or error}") from None


def _found(files: Any) -> Any:
    """Local files are looked for like any other data; hub names, URLs and patterns stay as they are."""
    if isinstance(files, Mapping):
        return {split: _found(each) for split, each in files.items()}
    if isinstance(files, (list, tuple)):
        return list(map(_found, files))
    return next((str(place) for place in candidates(os.fspath(files)) if place.exists()), os.fspath(files))
