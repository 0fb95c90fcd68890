"""A benchmark's paper, licence, source, files and sizes. Lists, docs and downloads follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..core.grades import Row
from .utils.datasets import AISBENCH_PREFIX, find_data, no_data
from .utils.download import Download, Hub, ModelScope, Web, download
from .utils.files import first_file, split_files

Proof = Literal["recorded run", "golds", "stand-in"]
PROOFS: dict[Proof, str] = {
    "recorded run": "a recorded run of a real model, whose score it reproduces",
    "golds": "its real golds alone",
    "stand-in": "only a stand-in for its data",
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
        facts = {"Paper": self.paper, "Source": str(self.source or ""), "ModelScope": str(self.modelscope or "")}
        facts |= {"Licence": self.licence, "Rows": sizes, "Proven on": PROOFS[self.proof]}
        return {name: text for name, text in facts.items() if text}

    def size(self, split: str) -> int | None:
        return self.sizes.get(self.aliases.get(split, "validation" if split == "val" else split))

    def locate(self, path: str) -> Path:
        """The folder or file that a config's `path` stands for. If it is nowhere to be found, it is downloaded."""
        if found := find_data(path, self.folder):
            return found
        if not (self.source and str(path).startswith(AISBENCH_PREFIX)):
            raise no_data(path, self.folder)
        return download(self.folder, self.source, self.save or self._save_splits, path)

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
