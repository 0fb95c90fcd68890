"""What the loaders of multiple-choice benchmarks share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from ...core.errors import ConfigError


def checked_letter(label: object, labels: Sequence[str], file: Path) -> str:
    """The letter of the option that has this label. A row whose gold names no option could only score zero."""
    if str(label) not in (known := list(labels)):
        raise ConfigError(f"{file} has the answer {label!r}, not one of {', '.join(known)}. Use a split with answers.")
    return ascii_uppercase[known.index(str(label))]


def lettered(options: Sequence[str], mark: str = ".") -> str:
    return "\n".join(f"{letter}{mark} {option}" for letter, option in zip(ascii_uppercase, options, strict=False))
