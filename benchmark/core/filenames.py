"""File names that are not UTF-8, as a zip from Chinese Windows leaves them. Python holds their bytes as surrogates."""

from __future__ import annotations

import os
import re
import shlex
from typing import Any

_RAW_BYTE = re.compile("[\udc80-\udcff]")
_TO_PRIVATE_USE = {0xDC00 + byte: 0xF700 + byte for byte in range(128, 256)}
_FROM_PRIVATE_USE = {private: raw for raw, private in _TO_PRIVATE_USE.items()}


def readable(name: str) -> str:
    return os.fsencode(name).decode("gb18030", errors="replace") if _RAW_BYTE.search(name) else name


def storable(value: Any) -> Any:
    """A name, or a dict or list with names, in a form that JSON can hold. `restored` undoes it."""
    if isinstance(value, dict):
        return {key: storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(storable, value))
    return value.translate(_TO_PRIVATE_USE) if isinstance(value, str) else value


def restored(name: str) -> str:
    return name.translate(_FROM_PRIVATE_USE)


def shell_word(word: str) -> str:
    if not _RAW_BYTE.search(word):
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"
