"""The shipped benchmarks. Each is one module here; its names are found when they are asked for, and listed nowhere."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ..core.introspection import is_ours
from .card import Card

_SHARED = ("base", "utils.llm_judge", "utils.short_answer", "load_only", "custom")


def _modules(wanted: str = "") -> Iterator[ModuleType]:
    """Imports one module after another, first those that the wanted name seems to be called after."""
    names = [*_SHARED, *(module.name for module in pkgutil.iter_modules(__path__) if module.name != "entry")]
    letters = wanted.lower().replace("_", "")
    for name in sorted(names, key=lambda name: name.replace("_", "") not in letters):
        yield importlib.import_module(f".{name}", __name__)


@functools.cache
def cards() -> dict[str, Card]:
    """Every benchmark's card, by the names of its main configs."""
    found = (value for module in _modules() for value in vars(module).values() if isinstance(value, Card))
    return dict(sorted({name: card for card in found for name in card.configs or (card.folder,)}.items()))


def __dir__() -> list[str]:
    members = (member for module in _modules() for member in vars(module).items())
    return sorted({name for name, value in members if name[0] != "_" and (is_ours(value) or name.isupper())})


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    for module in () if name.startswith("_") else _modules(name):
        if name in vars(module):
            return globals().setdefault(name, vars(module)[name])
        if name in globals():  # a submodule
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
