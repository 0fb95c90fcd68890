"""A config as plain data, to be stored or hashed."""

from __future__ import annotations

import functools
import hashlib
import json
from typing import Any

from ..core.introspection import contents, is_ours, own_classes, revisions
from ..core.redaction import redact, redacted


def as_data(value: Any, name_of: Any = None) -> Any:
    """JSON-ready data, with classes and functions as dotted paths."""
    if isinstance(value, dict):
        return {str(key): as_data(item, name_of) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [as_data(item, name_of) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(map(str, value))
    if isinstance(value, functools.partial):
        return as_data({"type": value.func, "args": value.args, **value.keywords}, name_of)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if hasattr(value, "__qualname__"):
        return name_of(value) if name_of else f"{getattr(value, '__module__', 'builtins')}.{value.__qualname__}"
    return str(value) if hasattr(value, "__fspath__") else f"<{type(value).__qualname__}>"


@functools.cache
def _identity(component: Any) -> str:
    """Ours by name, so that moving code changes nothing; a user's by its code and what that uses."""
    if is_ours(component):
        return str(component.__name__)
    constants, sources = contents(component)
    return json.dumps([redacted(as_data(constants, lambda each: each.__qualname__)), sources], sort_keys=True)


def digest(value: Any, length: int) -> str:
    text = json.dumps(as_data(value, _identity), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def revised(value: Any) -> dict[str, int]:
    """The revisions above 1 among the modules that a config's components depend on."""
    found: dict[str, int] = {}
    as_data(value, lambda component: found.update(revisions(component)))
    return {name: revision for name, revision in found.items() if revision > 1}


def as_python(variables: dict[str, Any]) -> str:
    """A config file with these variables, secrets hidden."""
    lines = []
    for name, value in redacted(as_data(variables)).items():
        if name in ("models", "datasets"):
            lines.append(f"{name} = [")
            for entry in value:
                lines += ["    {", *(f"        {key!r}: {item!r}," for key, item in entry.items()), "    },"]
            lines.append("]")
        else:
            lines.append(f"{name} = {value!r}")
    return redact("\n".join(lines)) + "\n"


def source_digest(kind: type) -> str:
    """A hash of the user's part of a class."""
    return digest(own_classes(kind), 6)
