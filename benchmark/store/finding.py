"""Finds the earlier run that --compare or --against names."""

from __future__ import annotations

from pathlib import Path

from ..core.errors import ConfigError
from .folder import RunFolder


def find_run(work_dir: Path, name: str, flag: str) -> RunFolder:
    """`name` is a run's path or stamp. A work folder stands for its latest run, so call this before making a run."""
    path = Path(name).expanduser()
    if runs := RunFolder.newest_first(path):
        return runs[0]
    try:
        return RunFolder.find(work_dir, name)
    except ConfigError as error:
        raise ConfigError(f"{error} {flag} takes a run's folder, its stamp, or a work folder.") from None
