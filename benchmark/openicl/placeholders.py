"""Refuses a template whose placeholders would go to the model unfilled."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..core.errors import ConfigError


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def check_spelling(placeholders: Iterable[str], columns: Iterable[str]) -> None:
    """A name that differs from a column only by case or spacing is a mistake. Any other is text."""
    columns = list(columns)
    spelling = {_loose(column): column for column in columns}
    for name in sorted(set(placeholders).difference(columns)):
        # A lone letter is a variable, as in the set {a}, and not the option A.
        if len(name) > 1 and (column := spelling.get(_loose(name))):
            raise ConfigError(f"Its prompt has {{{name}}}, which would be sent unfilled. Write {{{column}}}.")
