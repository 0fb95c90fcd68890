"""Finds a dataset's files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from ...config.options.run import DATA_SOURCES
from ...core.errors import ConfigError

AISBENCH_PREFIX = "ais_bench/datasets/"
_CACHE_VARIABLE = "AIS_BENCH_DATASETS_CACHE"
_SOURCE_VARIABLE = "AIS_BENCH_DATA_SOURCE"


@dataclass(frozen=True)
class DataRoots:
    data_dir: Path | None = None
    config_folder: Path | None = None
    download_into: Path | None = None  # for --download: a shipped benchmark must end up in this folder
    source: str | None = None  # --data-source


_roots: ContextVar[DataRoots | None] = ContextVar("data_roots", default=None)


@contextmanager
def searching(roots: DataRoots) -> Iterator[None]:
    """Loaders take only their config keys, so the run's folders reach them through the context."""
    if roots.data_dir and not roots.data_dir.is_dir():
        raise ConfigError(f"--data-dir: there is no folder {roots.data_dir}.")
    token = _roots.set(roots)
    try:
        yield
    finally:
        _roots.reset(token)


def current_roots() -> DataRoots:
    return _roots.get() or DataRoots()


def data_source() -> str:
    """The hub that downloads prefer."""
    source = (current_roots().source or os.environ.get(_SOURCE_VARIABLE) or DATA_SOURCES[0]).strip().lower()
    if source not in DATA_SOURCES:
        raise ConfigError(f"{_SOURCE_VARIABLE} cannot be `{source}`. Choose from: {', '.join(DATA_SOURCES)}.")
    return source


def offline_switch() -> str:
    """The variables that forbid downloads, if any are set."""
    names = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE")
    return " and ".join(name for name in names if os.environ.get(name, "").lower() in ("1", "true", "yes", "on"))


def cache_folder() -> Path:
    """Where downloads go."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "ais_bench", "datasets")
    return Path(os.environ.get(_CACHE_VARIABLE) or default).expanduser()


def candidates(path: str, folder: str | None = None) -> list[Path]:
    """Where a config's `path` may be, best first. `folder` is the benchmark's name in --data-dir."""
    given = Path(path).expanduser()
    if given.is_absolute():
        return [given]
    roots, places = current_roots(), []
    shipped = path.startswith(AISBENCH_PREFIX)

    def under(root: Path | None) -> list[Path]:
        names = [path.removeprefix(AISBENCH_PREFIX), path, *([folder] if folder and shipped else [])]
        return [root / name for name in names if root]

    if roots.download_into and shipped:
        return list(dict.fromkeys(under(roots.download_into)))
    places += under(roots.data_dir or roots.download_into)
    places += [roots.data_dir] if roots.data_dir and shipped and roots.data_dir.absolute().name == folder else []
    places += under(cache_folder()) if _CACHE_VARIABLE in os.environ else []
    places += [root / given for root in (Path.cwd(), roots.config_folder) if root]
    places += [cache_folder() / folder] if folder and shipped else []
    return list(dict.fromkeys(places))


def find_data(path: str, folder: str | None = None) -> Path | None:
    """The first place that exists. A benchmark's empty folder counts as nothing."""
    places = (place for place in candidates(str(path), folder) if place.exists())
    return next((place for place in places if not (folder and place.is_dir() and not any(place.iterdir()))), None)


def no_data(path: str, folder: str | None = None) -> ConfigError:
    where = f"a folder that holds `{folder}/`" if folder else "the folder that holds it"
    return ConfigError(f"No data at {' or '.join(map(str, candidates(str(path), folder)))}. Give --data-dir: {where}.")


def get_data_path(dataset_path: str, local_mode: bool = True) -> str:
    """Where a config's `path` is: under --data-dir, the cache, the current folder or the config's folder."""
    if not (found := find_data(dataset_path)):
        raise no_data(dataset_path)
    return str(found)
