"""`--completion`: a script with which a shell completes flags, paths and the names of configs."""

from __future__ import annotations

import argparse

import shtab

from ..config.catalog import config_files, shipped_root

_KINDS = {"models": "model", "datasets": "dataset", "summarizer": "summarizer", "recipe": "recipe"}
_PATHS = {"FILE": shtab.FILE, "DIR": shtab.DIRECTORY, "RUN": shtab.DIRECTORY}


def script(parser: argparse.ArgumentParser, shell: str) -> str:
    """It changes the parser, which must not parse afterwards."""
    for action in parser._actions:
        if action.dest in _KINDS:
            # Only shipped names: those of other files would become a part of the script.
            files = config_files(_KINDS[action.dest], str(shipped_root()), plugins=False)
            action.choices = sorted({path.stem for path in files})
        elif paths := (shtab.FILE if action.dest == "config" else _PATHS.get(str(action.metavar))):
            vars(action)["complete"] = paths
    return shtab.complete(parser, shell)
