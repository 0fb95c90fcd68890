"""Refuses a template whose placeholders would go to the model unfilled."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from ..core.errors import ConfigError, suggestion
from ..core.grades import Row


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


def check_any_filled(placeholders: Set[str], row: Row, columns: list[str], rows: int) -> None:
    """A dataset of one row may have a prompt that is fixed text."""
    named = sorted(filter(str.isidentifier, placeholders))
    if placeholders.isdisjoint(row) and (named or rows > 1):
        cause = f"no column is called `{named[0]}`, only" if named else "it has no {placeholder} for any of"
        raise ConfigError(f"Its prompt would be the same for every row: {cause}: {', '.join(columns)}.")


def check_inputs(used: Set[str], row: Row) -> None:
    """`used` are the `input_columns` that the template names."""
    if name := min(used - row.keys(), default=None):
        raise ConfigError(f"It has no column `{name}`, so {{{name}}} would be sent unfilled.{suggestion(name, row)}")
