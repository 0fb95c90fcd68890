"""Fetches a benchmark once, and saves it as its authors' files."""

from __future__ import annotations

import errno
import os
import tempfile
from pathlib import Path

from ...core.errors import ConfigError
from ...core.redaction import log, remember
from .sources import SOURCES

__all__ = ["SOURCES", "download", "offline_switch"]


def offline_switch() -> str:
    """The variables that forbid a download, if any is set."""
    names = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE")
    return " and ".join(name for name in names if os.environ.get(name, "").lower() in ("1", "true", "yes", "on"))


def download(name: str, root: Path) -> Path:
    """The folder `root/name` appears only once it is whole."""
    log.info("Downloading %s into %s", name, root / name)
    remember(os.environ.get("HF_TOKEN"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{name}-", dir=root) as scratch:
            (draft := Path(scratch, name)).mkdir()
            SOURCES[name](draft)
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
