"""Runs a config file as plain Python. A config that it imports is run afresh each time."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar
from zlib import crc32

from mmengine.config import ConfigDict

from ..core.errors import ConfigError, suggestion, user_code
from ..core.redaction import log
from .catalog import SHIPPED_PACKAGE, shipped_root
from .user_modules import MODULE_PREFIX, put_on_import_path


def execute_config(path: Path) -> dict[str, Any]:
    """The variables that a config file defines."""
    if not path.is_file():
        nearby = suggestion(path.name, (file.name for file in path.parent.glob("*.py")))
        raise ConfigError(f"No config file `{path}`.{nearby}")
    with user_code("Loading the config"), Dialect.current.loading():
        return _variables(_execute(path.resolve(), ()))


def plain(value: Any, mapping: Any = dict) -> Any:
    """A deep copy of the dicts and lists in a value; other objects are shared."""
    if isinstance(value, dict):
        return mapping({key: plain(item, mapping) for key, item in value.items()})
    if type(value) in (list, tuple):
        return type(value)(plain(item, mapping) for item in value)
    return value


def _variables(module: ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def _execute(path: Path, importers: tuple[Path, ...]) -> ModuleType:
    if path in importers:
        raise ConfigError(f"Config files import each other: {' -> '.join(map(str, (*importers, path)))}")
    put_on_import_path(path.parent)
    module = ModuleType(f"{MODULE_PREFIX}{crc32(bytes(path)):08x}")
    module.__file__ = str(path)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": Dialect.current.importer(path, importers)}
    sys.modules[module.__name__] = module  # dataclasses and inspect look modules up by name
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    names = (vars(module).get("custom_imports") or {}).get("imports") or ()  # MMEngine's way to run registrations
    for name in [names] if isinstance(names, str) else names:
        try:
            importlib.import_module(name)
        except ModuleNotFoundError as error:
            raise ConfigError(f"{path}: `custom_imports` names `{name}`: {error}.") from None
    return module


class Importer:
    """The `import` statement of one config file."""

    def __init__(self, path: Path, importers: tuple[Path, ...]) -> None:
        self.path, self.chain = path, (*importers, path)

    def __call__(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        where = f"{self.path}, line {sys._getframe(1).f_lineno}"
        module = self.find(name, fromlist or (), level, where)
        for wanted in fromlist or ():
            if wanted != "*" and not hasattr(module, wanted):
                raise ConfigError(f"{where}: `{name}` has no `{wanted}`.{suggestion(wanted, dir(module))}")
        return module

    def find(self, name: str, fromlist: Sequence[str], level: int, where: str) -> ModuleType:
        if level:
            return self._import_config(self.path.parents[level - 1], name, fromlist)
        if name.startswith(SHIPPED_PACKAGE + ".") and fromlist:
            return self._import_config(shipped_root(), name[len(SHIPPED_PACKAGE) + 1 :], fromlist)
        return importlib.__import__(name, fromlist=fromlist)

    def _import_config(self, root: Path, name: str, fromlist: Sequence[str]) -> ModuleType:
        place = root.joinpath(*name.split("."))
        if name and (file := place.with_name(place.name + ".py")).is_file():
            if not self.path.is_relative_to(shipped_root().resolve()):
                Dialect.current.chose(file)
            module = _execute(file, self.chain)
            exported = ModuleType(module.__name__)
            # As in MMEngine, imported dicts allow `models[0].abbr = ...`.
            vars(exported).update(plain(_variables(module), ConfigDict))
            return exported
        if place.is_dir():
            package = ModuleType(name)
            vars(package).update({inner: self._import_config(place, inner, ()) for inner in fromlist})
            return package
        if len(shipped := list(shipped_root().rglob(f"{place.name}.py"))) == 1 and root != shipped_root():
            log.info("%s: there is no %s.py, so it imports %s.", self.path, place, shipped[0])
            return self._import_config(shipped[0].parent, place.name, fromlist)  # a copy of a shipped config needs it
        nearby = suggestion(place.name, (file.stem for file in place.parent.glob("*.py")))
        raise ConfigError(f"{self.path} imports the config {place}.py, which does not exist.{nearby}")


class Dialect:
    """The places where other tools' files differ from ours. This one knows of none; `compat` installs its own."""

    current: ClassVar[Dialect]
    importer: ClassVar[type[Importer]] = Importer

    def loading(self) -> AbstractContextManager[None]:
        """Entered while a config file runs."""
        return nullcontext()

    def choosing(self) -> AbstractContextManager[None]:
        """Entered while one run's configs are found and loaded."""
        return nullcontext()

    def chose(self, config: Path) -> None:
        """The user named this config, on the command line or in an import."""

    def translate(self, values: dict[str, Any], folders: list[Path]) -> None:
        """Rewrite a loaded config in our terms. `folders` are where relative data paths are looked for."""

    def is_of_another_row(self, stored_prompt: Any, stored_gold: Any, gold: Any, inputs: list[Any]) -> bool:
        """Whether a prediction line with no fingerprint answers some other row than the one with these values."""
        return False


Dialect.current = Dialect()
