"""Finds a run's files again after its project was moved or copied."""

from __future__ import annotations

import os
from pathlib import Path

from ..config.options.run import DEFAULT_WORK_DIR
from ..core.filenames import restored
from ..store.manifest import Invocation


def relocated(path: str, invocation: Invocation, run_folder: Path) -> str:
    """Where a path that the invocation was given is now. A file that moved with the run folder is the run's own."""
    recorded = Path(os.path.abspath(restored(os.path.join(invocation.directory, os.path.expanduser(path)))))
    work_dir = invocation.options.get("work_dir") or DEFAULT_WORK_DIR
    then = Path(restored(invocation.folder or os.path.abspath(Path(invocation.directory, work_dir, run_folder.name))))
    now = Path(os.path.abspath(run_folder))
    if then == now:
        return str(recorded)
    while then.name and then.name == now.name:  # up to the folder that was renamed, or whose contents were moved
        then, now = then.parent, now.parent
    if recorded.is_relative_to(then) and (moved := now / recorded.relative_to(then)).exists():
        return str(moved)
    return str(recorded)
