"""Gets files from the Hugging Face hub and from plain URLs."""

from __future__ import annotations

import os
import shutil
import sys
import urllib.request
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from ...core.errors import ConfigError
from ...core.grades import Row
from ..utils.files import json_lines

_SECONDS_OF_SILENCE = 30
_FILES_AT_ONCE = 8


def fetch_url(url: str, target: Path) -> Path:
    """With AIS_BENCH_MIRROR=BASE, https://HOST/PATH is fetched from BASE/HOST/PATH."""
    from rich.console import Console
    from rich.progress import wrap_file

    if mirror := os.environ.get("AIS_BENCH_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    target.parent.mkdir(parents=True, exist_ok=True)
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


class Hub:
    """One dataset repository. The hub's client honours HF_ENDPOINT and HF_TOKEN, and shows progress."""

    def __init__(self, repository: str, draft: Path) -> None:
        self.repository, self._scratch = repository, draft.with_name("hub")
        self._data_files: list[PurePosixPath] | None = None

    def file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        if (self._scratch / name).is_file():
            return self._scratch / name
        return Path(hf_hub_download(self.repository, name, repo_type="dataset", local_dir=self._scratch))

    def prefetch(self, splits: Sequence[str], configs: Sequence[str]) -> None:
        names = [name for config in configs for split in splits for name in self._files_of(split, config)]
        with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
            list(pool.map(self.file, names))

    def rows(self, split: str, config: str | None = None) -> Iterator[Row]:
        import pyarrow.parquet

        for path in map(self.file, self._files_of(split, config)):
            yield from pyarrow.parquet.read_table(path).to_pylist() if path.suffix == ".parquet" else json_lines(path)

    def _files_of(self, split: str, config: str | None) -> list[str]:
        """By the hub's convention: CONFIG/SPLIT-*.parquet, or a repository's only data file."""
        from huggingface_hub import list_repo_files

        if self._data_files is None:
            listed = map(PurePosixPath, sorted(list_repo_files(self.repository, repo_type="dataset")))
            self._data_files = [path for path in listed if path.suffix in (".parquet", ".jsonl")]
        files = [path for path in self._data_files if config in (None, path.parent.name)]
        if not (found := [path for path in files if split in path.name] or files * (len(files) == 1)):
            raise ConfigError(f"{self.repository} has no files for {config or 'its split'} {split}")
        return list(map(str, found))
