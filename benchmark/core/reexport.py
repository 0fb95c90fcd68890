"""Keeps a released import path working, without loading its target until it is asked for."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from typing import Any


def reexport(homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. `homes` maps each name to the module, under this package, that defines it."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(name)
        return getattr(importlib.import_module(f"..{homes[name]}", __package__), name)

    return find
