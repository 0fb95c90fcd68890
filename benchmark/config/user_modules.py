"""The Python modules that lie beside a user's config file."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ..core.introspection import INSTALLED_FOLDERS
from .catalog import shipped_root

MODULE_PREFIX = "ais_bench_config_"  # of the name under which a config file runs
# What earlier runs in this process added.
_added_folders: list[str] = []
_added_modules: list[str] = []


def user_modules() -> Iterator[ModuleType]:
    """The config files that were run, and the modules that were imported from beside them."""
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    files = {module: file for module in modules if (file := vars(module).get("__file__"))}
    folders = {Path(file).parent for module, file in files.items() if module.__name__.startswith(MODULE_PREFIX)}
    for module, file in files.items():
        top = module.__name__.partition(".")[0]
        own = top.startswith(MODULE_PREFIX) or any(file.startswith(str(folder / top)) for folder in folders)
        if own and not file.startswith(INSTALLED_FOLDERS):
            yield module


def put_on_import_path(folder: Path) -> None:
    """For the whole run, since a `type` may be a dotted path. Last, so that a config named `math.py` hides nothing."""
    if str(folder) not in sys.path and not folder.resolve().is_relative_to(shipped_root().resolve()):
        sys.path.append(str(folder))
        _added_folders.append(str(folder))


@contextmanager
def imported_afresh() -> Iterator[None]:
    """A run in a notebook must see its own config's modules, as they now are. The caller's imports stay."""
    sys.path[:] = [folder for folder in sys.path if folder not in _added_folders]
    _added_folders.clear()
    while _added_modules:
        sys.modules.pop(_added_modules.pop(), None)
    importlib.invalidate_caches()
    before = set(sys.modules)
    try:
        yield
    finally:
        _added_modules.extend(module.__name__ for module in user_modules() if module.__name__ not in before)
