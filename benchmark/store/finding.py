"""Finds the earlier run that --compare or --against names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ..core.errors import ConfigError, suggestion
from .folder import PARTS_OF_A_RUN, RunFolder
from .manifest import Manifest

Kind = Literal["accuracy", "load", "check"]
DEFAULT_OUTPUTS = Path("outputs")
_DEEPEST = 3  # folders below the one that is searched


def find_run(work_dir: Path, name: str, flag: str, kind: Kind = "accuracy") -> RunFolder:
    """`name` is a run's path, stamp or tag. A work folder stands for its latest, so call this before making a run.

    One build's tag is often on runs of several kinds, of which `kind` comes first.
    """
    path = Path(name).expanduser()
    if runs := RunFolder.newest_first(path):
        return runs[0]
    if "=" in name and not path.exists() and not (work_dir / name).exists():
        return _tagged(work_dir, name, kind)
    try:
        return RunFolder.find(work_dir, name)
    except ConfigError as error:
        raise ConfigError(f"{error} {flag} takes a run's folder, its stamp, a tag, or a work folder.") from None


def run_folders(folder: Path) -> list[RunFolder]:
    """The runs in a folder and in its subfolders, the newest first."""
    return [RunFolder(root) for root in sorted(_roots(folder, _DEEPEST), key=lambda root: root.name, reverse=True)]


def _roots(folder: Path, depth: int) -> Iterator[Path]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if any(entry.name in PARTS_OF_A_RUN for entry in entries):
        yield folder
    elif depth:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                yield from _roots(folder / entry.name, depth - 1)


def _kind_of(run: RunFolder) -> Kind:
    return "check" if run.is_check else "load" if run.has_loads else "accuracy"


def _tagged(work_dir: Path, name: str, kind: Kind) -> RunFolder:
    """The newest run with this tag. The default work folder stands for all of outputs/."""
    folder = DEFAULT_OUTPUTS if work_dir == DEFAULT_OUTPUTS / "default" else work_dir
    seen, of_other_kinds = [], []
    for run in run_folders(folder):
        tags = [f"{key}={value}" for key, value in Manifest.read(run).tags.items()]
        if name in tags:
            if _kind_of(run) == kind:
                return run
            of_other_kinds.append(run)
        seen += tags
    if of_other_kinds:
        return of_other_kinds[0]
    hint = suggestion(name, list(dict.fromkeys(seen))) or " `ais_bench --history` lists the runs and their tags."
    raise ConfigError(f"No run in {folder} has the tag {name}.{hint}")
