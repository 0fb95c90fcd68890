"""The `import` statement of a config that was written for AISBench or OpenCompass."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from ..config.catalog import SHIPPED_PACKAGE, shipped_root
from ..config.execute import Importer
from ..core.errors import ConfigError
from ..core.redaction import log
from .import_map import OPENCOMPASS, OURS, Missing, find, is_mapped

_SYNTHETIC_SETTINGS = "ais_bench.datasets.synthetic.synthetic_config"


def _opencompass_configs() -> Path | None:
    """OpenCompass's own config files: in a checkout that is the current folder, or installed."""
    places = (Path(folder, OPENCOMPASS, "configs") for folder in ("", *sys.path))
    return next((place.absolute() for place in places if place.is_dir()), None)


class ForeignImporter(Importer):
    def find(self, name: str, fromlist: Sequence[str], level: int, where: str) -> ModuleType:
        if level:
            if name == "base" and "BaseDataset" in fromlist and not (self.path.parents[level - 1] / "base.py").exists():
                return self._import_components(f"{OURS}.datasets.base", fromlist, where)  # as AISBench's guide has it
        elif name.startswith(f"{OPENCOMPASS}.configs.") and fromlist:
            return self._import_opencompass_config(name.split(".", 2)[2], fromlist, where)
        elif name == _SYNTHETIC_SETTINGS:
            return self._import_config(shipped_root(), "datasets.synthetic.synthetic_gen", fromlist)
        elif is_mapped(name) and fromlist and "*" not in fromlist and not name.startswith(f"{SHIPPED_PACKAGE}."):
            return self._import_components(name, fromlist, where)
        return super().find(name, fromlist, level, where)

    def _import_components(self, name: str, fromlist: Sequence[str], where: str) -> ModuleType:
        module = ModuleType(name)
        real = None
        with suppress(ModuleNotFoundError):
            real = importlib.__import__(name, fromlist=fromlist) if name.startswith(OURS) else None
        for wanted in fromlist:
            found = vars(module)[wanted] = getattr(real, wanted) if hasattr(real, wanted) else find(name, wanted, where)
            if isinstance(found, Missing) and self.path.read_bytes().count(wanted.encode()) == 1:
                log.warning("%s It is only imported.", found.reason)
        return module

    def _import_opencompass_config(self, name: str, fromlist: Sequence[str], where: str) -> ModuleType:
        if root := _opencompass_configs():
            return self._import_config(root, name, fromlist)
        if not shipped_root().joinpath(*name.split(".")).with_suffix(".py").is_file():
            fix = "Run the command in an OpenCompass checkout, or copy that file beside yours and import it from there."
            raise ConfigError(f"{where}: the config `{OPENCOMPASS}.configs.{name}` is not here. {fix}")
        log.warning("%s: OpenCompass is not here, so `%s` is our config. Its prompt may differ.", where, name)
        return self._import_config(shipped_root(), name, fromlist)
