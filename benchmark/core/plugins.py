"""Installed plugins. Finding them reads every package's metadata, so it waits until a name is unknown."""

from __future__ import annotations

import functools
import importlib
import traceback
from pathlib import Path
from types import ModuleType

from .errors import ConfigError, plugin_folders

GROUP = "ais_bench.benchmark_plugins"
_SUBMODULES = (
    *("datasets", "models", "calculators", "partitioners", "runners", "tasks", "summarizers"),
    *(f"openicl.icl_{kind}" for kind in ("evaluator", "inferencer", "retriever", "prompt_template")),
    *("postprocessors", "utils.text_postprocessors"),
    *(f"utils.postprocess.{kind}_postprocessors" for kind in ("text", "model")),
)


@functools.cache
def load_plugins() -> list[ModuleType]:
    """Imports each plugin's package, and those of its conventional submodules that it has."""
    from importlib.metadata import entry_points

    packages = []
    for point in entry_points(group=GROUP):
        try:
            packages.append(importlib.import_module(point.module))
            plugin_folders.extend(getattr(packages[-1], "__path__", ()))
            for name in _SUBMODULES:
                _import_if_present(f"{point.module}.{name}")
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = "" if frame.filename.startswith("<") else f" at {frame.filename}, line {frame.lineno}"
            raise ConfigError(f"The plugin `{point.name}` failed{place}: {type(error).__name__}: {error}") from None
    return packages


def plugin_config_roots() -> list[Path]:
    return [Path(folder, "configs") for package in load_plugins() for folder in getattr(package, "__path__", ())]


def _import_if_present(name: str) -> None:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
