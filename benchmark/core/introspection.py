"""What a user's function or class is made of."""

from __future__ import annotations

import functools
import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

PACKAGE = "ais_bench.benchmark."
_SCORING_PACKAGES = ("datasets.", "openicl.icl_evaluator.", "utils.")
_LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "purelib")))
INSTALLED_FOLDERS = (*_LIBRARIES, str(Path(__file__).parents[1]))  # code anywhere else is the user's
_ADDRESS = re.compile(r"(?i)(?:.*_)?(?:url|endpoint|host|ip|port|proxy)")  # a change there changes no answer


def is_ours(component: Any) -> bool:
    return (getattr(component, "__module__", None) or "").startswith(PACKAGE)


def own_classes(kind: type) -> list[type]:
    """The user's part of a class."""
    return [base for base in kind.__mro__[:-1] if not is_ours(base)]


def names_used(component: Any) -> set[str]:
    """The globals and attributes that a function, or a class's own methods, mention."""
    return {name for function in _functions(component) for code in _codes(function.__code__) for name in code.co_names}


def contents(component: Any) -> tuple[dict[str, Any], list[str]]:
    """The constants that it reads, and its code with that of the user's helpers that it calls."""
    constants: dict[str, Any] = {}
    parts = [component]
    for part in parts:
        for function in _functions(part):
            for name in sorted(names_used(function).intersection(function.__globals__)):
                value = function.__globals__[name]
                if isinstance(value, (str, int, float, tuple)) or (name.isupper() and isinstance(value, (list, dict))):
                    constants |= {} if _ADDRESS.fullmatch(name) or name.startswith("__") else {name: value}
                elif _is_helper(value) and value not in parts:
                    parts.append(value)
    return constants, list(map(_source, parts))


def _is_helper(value: Any) -> bool:
    files = (function.__code__.co_filename for function in _functions(value))
    return any(not file.startswith((*_LIBRARIES, "<frozen")) for file in files) and not is_ours(value)


def _functions(component: Any) -> Iterator[FunctionType]:
    for member in vars(component).values() if isinstance(component, type) else [component]:
        member = member.fget if isinstance(member, property) else member
        if isinstance(member, (staticmethod, classmethod)):
            member = member.__func__
        if isinstance(member, FunctionType):
            yield member


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _source(component: Any) -> str:
    """A class from a notebook's cell has no source, so its compiled methods and plain values stand for that."""
    try:
        return inspect.getsource(component)
    except (OSError, TypeError):
        codes = [code for function in _functions(component) for code in _codes(function.__code__)]
        members = vars(component).items() if isinstance(component, type) else ()
        values = [*(v for code in codes for v in code.co_consts), *(v for k, v in members if not k.startswith("__"))]
        plain = [value for value in values if isinstance(value, (str, int, float, tuple))]
        return repr([component.__qualname__, [(code.co_code, code.co_names) for code in codes], plain])


@functools.cache
def revisions(component: Any) -> dict[str, int]:
    """The `REVISION` of each of our modules that a component's code leads to; 1 where a module has none.

    The search ends at a module of `grading/`, whose revision stands for all that it uses in turn.
    """
    found: dict[str, int] = {}
    parts = list(component.__mro__[:-1]) if isinstance(component, type) else [component]
    for part in parts:
        if is_ours(part):
            found[name := part.__module__.removeprefix(PACKAGE)] = vars(sys.modules[part.__module__]).get("REVISION", 1)
            if not name.startswith(_SCORING_PACKAGES):
                continue
        for function in _functions(part):
            for used in map(function.__globals__.get, names_used(function)):
                if callable(used) and (is_ours(used) or _is_helper(used)) and used not in parts:
                    parts.append(used)
    return found
