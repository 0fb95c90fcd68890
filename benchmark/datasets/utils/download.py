"""Fetches a benchmark once from its source, and saves it as files that its loader reads."""

from __future__ import annotations

import csv
import errno
import gzip
import hashlib
import os
import shutil
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.redaction import log, remember
from .files import csv_records, text_lines
from .hubs import SECONDS_OF_SILENCE, HuggingFaceRepository, ModelScopeRepository, Repository, rows_in

RECORD = "downloaded.jsonl"  # in a benchmark's folder: each file that was fetched, with its source and revision
_FILES_AT_ONCE = 8


class Hub(Struct, frozen=True):
    """A dataset repository on the Hugging Face hub."""

    repository: str
    config: str | None = None
    revision: str = "main"
    splits: dict[str, str] = {}  # ours -> the hub's, where they differ
    row: Callable[[Row], Row] | None = None  # gives a row the columns that the loader reads

    def __str__(self) -> str:
        return f"{self.repository} on the Hugging Face hub" + (
            "" if self.revision == "main" else f", at {self.revision}"
        )


class ModelScope(Hub, frozen=True):
    """A dataset repository on ModelScope, for those who cannot reach a benchmark's usual source."""

    revision: str = "master"
    save: Callable[[Download], None] | None = None  # in place of the card's, where its layout is another

    def __str__(self) -> str:
        return f"{self.repository} on ModelScope"


class Web(Struct, frozen=True):
    """Files under one address."""

    url: str

    @classmethod
    def github(cls, repository: str, revision: str = "main") -> Web:
        return cls(f"https://raw.githubusercontent.com/{repository}/{revision}")

    def __str__(self) -> str:
        return self.url.removeprefix("https://").replace("raw.githubusercontent.com", "github.com")


SIMPLE_EVALS = Web("https://openaipublic.blob.core.windows.net/simple-evals")


def download(folder: Path, source: Hub | Web, save: Callable[[Download], None], way_out: str = "") -> Path:
    """Nothing appears in the benchmark's folder until all has arrived. `way_out` is advice for when it fails."""
    log.info("Downloading %s into %s", folder.name, folder)
    for variable in ("HF_TOKEN", "MODELSCOPE_API_TOKEN"):
        remember(os.environ.get(variable))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
            (draft := Path(scratch, folder.name)).mkdir()
            save(Download(source, draft))
            _move_in(draft, folder)
    except Exception as error:  # the hubs' libraries raise errors of many families
        reason = " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
        if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
            fix = "Use --download with another --data-dir."
            raise ConfigError(f"Could not save {folder.name}: {reason}. {fix}") from None
        raise ConfigError(
            f"Could not download {folder.name}: {reason}. {way_out}Check the network (HF_ENDPOINT and "
            f"AIS_BENCH_MIRROR name mirrors), or give --data-dir: a folder that holds `{folder.name}/`."
        ) from None
    return folder


def _move_in(draft: Path, folder: Path) -> None:
    """The folder may hold other parts of the benchmark, or these from a quicker run. What is there stays."""
    if not any(folder.glob("*")):
        draft.rename(folder)
        return
    for entry in draft.iterdir():
        if not (folder / entry.name).exists():
            entry.rename(folder / entry.name)
    if (draft / RECORD).exists():
        with (folder / RECORD).open("ab") as record:
            record.write((draft / RECORD).read_bytes())


class Download:
    """Fills a benchmark's folder, and records there what was fetched."""

    def __init__(self, source: Hub | Web, folder: Path) -> None:
        self.source, self.folder = source, folder

    def split(self, split: str, name: str, size: int | None = None, config: str | None = None) -> None:
        """Save a split of the source, as it is, in the file `name`."""
        if isinstance(self.source, Web):
            self.check(name, count_rows(self.file(name)), size)
        elif name.endswith(".csv"):
            rows = list(self.rows(split, config))
            self.check(name, len(rows), size)
            self.write_csv(name, [list(rows[0]), *(list(row.values()) for row in rows)])
        else:
            self.write_lines(name, self.rows(split, config), size)

    def file(self, name: str, saved_as: str = "") -> Path:
        """Save one of the source's files."""
        target = self.folder / (saved_as or name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(self.source, Hub):
            return shutil.copyfile(self._from_hub(name), target)
        self._record(name, fetch_url(f"{self.source.url}/{name}", target))
        return target

    def rows(self, split: str, config: str | None = None) -> Iterator[Row]:
        for path in map(self._from_hub, self._files_of(split, config)):
            yield from map(self._hub.row or dict, rows_in(path))

    def configs(self) -> list[str]:
        return self._repository.configs()

    def prefetch(self, splits: Sequence[str], configs: Iterable[str]) -> None:
        names = [name for config in configs for split in splits for name in self._files_of(split, config)]
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            list(pool.map(self._repository.fetch, names))

    def write_lines(self, name: str, rows: Iterable[Row], size: int | None = None) -> None:
        lines = [msgspec.json.encode(row) + b"\n" for row in rows]
        self.check(name, len(lines), size)
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(b"".join(lines)) if path.suffix == ".gz" else b"".join(lines))

    def write_csv(self, name: str, records: Iterable[Sequence[Any]]) -> None:
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(records)

    @staticmethod
    def check(what: str, count: int, size: int | None) -> None:
        if size is not None and count != size:
            raise ConfigError(f"{what} has {count:,} rows, where the benchmark has {size:,}")

    @property
    def _hub(self) -> Hub:
        assert isinstance(self.source, Hub)
        return self.source

    @cached_property
    def _repository(self) -> Repository:
        kind = ModelScopeRepository if isinstance(self.source, ModelScope) else HuggingFaceRepository
        return kind(self._hub.repository, self._hub.revision, Path(tempfile.mkdtemp(dir=self.folder.parent)))

    def _files_of(self, split: str, config: str | None) -> list[str]:
        return self._repository.files_of(config or self._hub.config, self._hub.splits.get(split, split))

    def _from_hub(self, name: str) -> Path:
        path = self._repository.fetch(name)
        self._record(name, path, self._repository.revision)
        return path

    def _record(self, name: str, path: Path, revision: str | None = None) -> None:
        """A branch moves on, so the hash of each file is kept too."""
        checksum = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum.update(block)
        line = {"source": str(self.source), "revision": revision, "file": name, "sha256": checksum.hexdigest()}
        with (self.folder / RECORD).open("ab") as record:
            record.write(msgspec.json.encode(line | {"date": date.today()}) + b"\n")


def count_rows(*paths: Path) -> int:
    """The lines of text files, or the records of CSV files below their headers."""
    tables = (sum(1 for _ in csv_records(text_lines(path), path)) - 1 for path in paths if path.suffix == ".csv")
    return sum(tables) + sum(bool(line.strip()) for path in paths if path.suffix != ".csv" for line in text_lines(path))


def fetch_url(url: str, target: Path) -> Path:
    """With AIS_BENCH_MIRROR=BASE, https://HOST/PATH is fetched from BASE/HOST/PATH."""
    from rich.console import Console
    from rich.progress import wrap_file

    if mirror := os.environ.get("AIS_BENCH_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    try:
        response = urllib.request.urlopen(url, timeout=SECONDS_OF_SILENCE)
    except OSError as error:
        raise ConfigError(f"{url}: {error}") from None
    with response, target.open("wb") as file:
        size = int(response.headers.get("Content-Length") or 0)
        console, hidden = Console(stderr=True), not (size and sys.stderr.isatty())
        with wrap_file(response, size, description=target.name, console=console, disable=hidden) as source:
            shutil.copyfileobj(source, file)
        if file.tell() < size:
            raise ConfigError(f"{target.name} was cut short")
    return target
