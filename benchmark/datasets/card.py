"""A benchmark's paper, licence, source, files and sizes. Lists, docs and downloads follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.redaction import log
from .utils.datasets import (
    AISBENCH_PREFIX,
    cache_folder,
    current_roots,
    data_source,
    find_data,
    no_data,
    offline_switch,
)
from .utils.download import RECORD, Download, Hub, ModelScope, Web, download
from .utils.files import first_file, split_files

Proof = Literal["recorded run", "golds", "stand-in"]
PROOFS: dict[Proof, str] = {
    "recorded run": "a recorded run of a real model, whose score it reproduces",
    "golds": "its real golds alone",
    "stand-in": "only a stand-in for its data or its judge",
}


class Card(Struct, frozen=True):
    folder: str  # its name in --data-dir
    paper: str
    licence: str
    source: Hub | Web | None
    sizes: dict[str, int] = {}  # split -> its rows in the whole benchmark
    files: dict[str, list[str]] = {}  # split -> the names that its file may have. A download saves the first
    aliases: dict[str, str] = {}  # further names of its splits
    save: Callable[[Download], None] | None = None  # for when a file for each split is not enough
    configs: tuple[str, ...] = ()  # the config names that stand for it, if not just `folder`
    summary_rows: tuple[str, ...] | None = None  # its overall rows in a summary, if not just `folder`
    modelscope: ModelScope | None = None  # its source under --data-source modelscope
    proof: Proof = "stand-in"  # the best evidence in the tests that it scores right

    def describe(self) -> dict[str, str]:
        sizes = ", ".join(f"{size:,} {split}" for split, size in self.sizes.items())
        facts = {"Paper": self.paper, "Source": "; or ".join(map(str, filter(None, (self.source, self.modelscope))))}
        facts |= {"Licence": self.licence, "Rows": sizes, "Proven on": PROOFS[self.proof]}
        return {name: text for name, text in facts.items() if text}

    def size(self, split: str) -> int | None:
        return self.sizes.get(self.aliases.get(split, "validation" if split == "val" else split))

    def locate(self, path: str) -> Path:
        """The folder or file that a config's `path` stands for. If it is nowhere to be found, it is downloaded."""
        found, into = find_data(path, self.folder), current_roots().download_into
        may_download = self.source and str(path).startswith(AISBENCH_PREFIX)
        if found and not (may_download and self._belongs_in(found)):
            return found
        if not may_download:
            raise no_data(path, self.folder)
        if switch := offline_switch():
            if into:
                raise ConfigError(f"{switch} forbids downloads. Unset that, and try again.")
            missing = (
                f"{found} lacks this part of the benchmark: add its file." if found else no_data(path, self.folder)
            )
            raise ConfigError(f"{missing} Or unset {switch} to have it downloaded.")
        return self._download(found or (into or cache_folder()) / self.folder)

    def _belongs_in(self, place: Path) -> bool:
        """Several cards can share a folder. If a download made it, each adds its files when they are needed."""
        names = [name for own in self.files.values() for name in own]
        return bool(names) and (place / RECORD).is_file() and not any((place / name).exists() for name in names)

    def _download(self, folder: Path) -> Path:
        assert self.source
        save = self.save or self._save_splits
        if data_source() == "modelscope":
            if self.modelscope:
                return download(folder, self.modelscope, self.modelscope.save or save)
            log.warning("%s has no source on ModelScope, so it comes from %s.", self.folder, self.source)
        way_out = "If that host cannot be reached, add --data-source modelscope. " if self.modelscope else ""
        return download(folder, self.source, save, way_out)

    def _save_splits(self, saving: Download) -> None:
        for split, (name, *_) in self.files.items():
            if split in ("train", "validation", "test"):
                saving.split(split, name, None if split == "train" else self.sizes.get(split))

    def file(self, path: str, split: str = "test") -> Path:
        place = self.locate(path)
        return place if place.is_file() else first_file(place, *self.files[split])

    def splits(
        self, path: str, rows: Callable[[Path], Iterable[Row]], examples: str = "train"
    ) -> dict[str, Callable[[], Iterable[Row]]]:
        """Each split, to be read from its file by `rows`."""
        splits = split_files(self.locate(path), self.files, rows, examples)
        return splits | {alias: splits[split] for alias, split in self.aliases.items()}


# For a benchmark whose test answers are not public.
VALIDATION_AS_TEST = {"dev": "validation", "test": "validation"}
