"""Fetches a benchmark once from its source, and saves it as files that its loader reads."""

from __future__ import annotations

import csv
import errno
import gzip
import os
import shutil
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.redaction import log, remember
from .datasets import cache_folder, current_roots, no_data
from .files import csv_records, text_lines, typed_rows

_SECONDS_OF_SILENCE = 30
_FILES_AT_ONCE = 8


class Hub(Struct, frozen=True):
    """A dataset repository on the Hugging Face hub."""

    repository: str
    config: str | None = None
    revision: str = "main"
    splits: dict[str, str] = {}  # ours -> the hub's, where they differ

    def __str__(self) -> str:
        return f"{self.repository} on the Hugging Face hub" + (
            "" if self.revision == "main" else f", at {self.revision}"
        )


class ModelScope(Hub, frozen=True):
    """A dataset repository on ModelScope, for those who cannot reach a benchmark's usual source."""

    revision: str = "master"
    save: Callable[[Download], None] | None = None  # in place of the card's, where its layout is another

    def __str__(self) -> str:
        return self.repository


class Web(Struct, frozen=True):
    """Files under one address."""

    url: str

    @classmethod
    def github(cls, repository: str, revision: str = "main") -> Web:
        return cls(f"https://raw.githubusercontent.com/{repository}/{revision}")

    def __str__(self) -> str:
        return self.url.removeprefix("https://").replace("raw.githubusercontent.com", "github.com")


SIMPLE_EVALS = Web("https://openaipublic.blob.core.windows.net/simple-evals")


def download(name: str, source: Hub | Web, save: Callable[[Download], None], path: str) -> Path:
    """The benchmark's folder appears only once it is whole. `path` is the config's, for messages."""
    into = current_roots().download_into
    names = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE")
    if switch := " and ".join(n for n in names if os.environ.get(n, "").lower() in ("1", "true", "yes", "on")):
        if into:
            raise ConfigError(f"{switch} forbids downloads. Unset that, and try again.")
        raise ConfigError(f"{no_data(path, name)} Or unset {switch} to have it downloaded.")
    root = into or cache_folder()
    log.info("Downloading %s into %s", name, root / name)
    remember(os.environ.get("HF_TOKEN"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{name}-", dir=root) as scratch:
            (draft := Path(scratch, name)).mkdir()
            save(Download(source, draft))
            if not any((root / name).glob("*")):  # another run may have been quicker
                draft.rename(root / name)
    except Exception as error:  # the hub's libraries raise errors of many families
        reason = " ".join(str(error).split())[:400] or type(error).__name__
        if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
            raise ConfigError(f"Could not save {name}: {reason}. Use --download with another --data-dir.") from None
        raise ConfigError(
            f"Could not download {name}: {reason.rstrip('.')}. Check the network (HF_ENDPOINT and "
            f"AIS_BENCH_MIRROR name mirrors), or give --data-dir: a folder that holds `{name}/`."
        ) from None
    return root / name


class Download:
    """Fills a benchmark's folder. The hub's client honours HF_ENDPOINT and HF_TOKEN, and shows progress."""

    def __init__(self, source: Hub | Web, folder: Path) -> None:
        self.source, self.folder = source, folder

    def split(self, split: str, name: str, size: int | None = None) -> None:
        """Save a split of the source, as it is, in the file `name`."""
        if isinstance(self.source, Hub):
            self.write_lines(name, self.rows(split), size)
        else:
            self.check(name, count_rows(self.file(name)), size)

    def file(self, name: str, saved_as: str = "") -> Path:
        """Save one of the source's files."""
        target = self.folder / (saved_as or name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(self.source, Hub):
            return self._from_hub(name).rename(target)
        return fetch_url(f"{self.source.url}/{name}", target)

    def rows(self, split: str, config: str | None = None) -> Iterator[Row]:
        for path in map(self._from_hub, self._files_of(split, config)):
            yield from typed_rows(path, Row)

    def prefetch(self, splits: Sequence[str], configs: Iterable[str]) -> None:
        names = [name for config in configs for split in splits for name in self._files_of(split, config)]
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            list(pool.map(self._from_hub, names))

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

    def _from_hub(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        hub, scratch = self._hub, self.folder.with_name("hub")
        if not (scratch / name).is_file():
            hf_hub_download(hub.repository, name, repo_type="dataset", revision=hub.revision, local_dir=scratch)
        return scratch / name

    @cached_property
    def _data_files(self) -> list[PurePosixPath]:
        from huggingface_hub import list_repo_files

        listed = list_repo_files(self._hub.repository, repo_type="dataset", revision=self._hub.revision)
        return [PurePosixPath(name) for name in sorted(listed) if name.endswith((".parquet", ".jsonl"))]

    def _files_of(self, split: str, config: str | None) -> list[str]:
        """By the hub's convention: CONFIG/SPLIT-*.parquet, or a repository's only data file."""
        split, config = self._hub.splits.get(split, split), config or self._hub.config
        files = [path for path in self._data_files if config in (None, path.parent.name)]
        found = files if len(files) == 1 else [path for path in files if split in path.name]
        if not found:
            raise ConfigError(f"{self._hub.repository} has no files for {config or 'its split'} {split}")
        return list(map(str, found))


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
        response = urllib.request.urlopen(url, timeout=_SECONDS_OF_SILENCE)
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
