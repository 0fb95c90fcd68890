"""Notices a file whose answers point at options under headers that we do not know."""

from __future__ import annotations

import re
from collections import Counter

from .cells import structured
from .data_types.base import Parsed, written
from .data_types.choice import letter_positions
from .records import as_text

_NUMBERED = re.compile(r"(?i)(.+?)(?:\d|(?<=[\W_])[a-h]|(?-i:(?<=[a-z])[A-H]))\W?")  # ending0, `Reply B`
_LISTED_IN_TEXT = re.compile(r"(?s)\b[Aa][.):、．].*\b[Bb][.):、．]")


class LostOptions:
    """Sees each row, until one has an answer that points at none of its unread columns."""

    def __init__(self, wanted: bool) -> None:
        self._suspected = wanted
        self._columns: list[str] = []

    def see(self, parsed: Parsed) -> None:
        if self._suspected:
            self._columns = [] if parsed.options else _pointed_at(parsed)
            self._suspected = bool(self._columns)

    def cause(self) -> str | None:
        if not self._suspected:
            return None
        cause = f"its answers point at options, but none were found to send (unread: {', '.join(self._columns)})"
        fix = "Name them with --custom-dataset-columns A=COLUMN B=COLUMN ..., or choices=COLUMN for a list."
        return f"{cause}. {fix} If there are none, give --custom-dataset-data-type qa."


def _pointed_at(parsed: Parsed) -> list[str]:
    """The unread columns in which this row's answer may name an option."""
    row, answer = parsed.row, written(parsed.answer)
    if _LISTED_IN_TEXT.search(str(row.get("question") or row.get("messages"))):
        return []
    unread = [name for name, _ in parsed.layout.others if row.get(name) not in (None, "")]
    stems = {name: numbered[1] for name in unread if (numbered := _NUMBERED.fullmatch(name))}
    if len(stems) > 1 and [as_text(row[name]).strip() for name in stems].count(answer) == 1:
        return list(stems)
    if len(answer) > 16:
        return []
    lists = {name: len(cell) for name in unread if isinstance(cell := structured(row[name]), (list, dict))}
    if positions := letter_positions(answer):
        fitting = [name for name, size in lists.items() if max(positions) < size]
        return fitting or (unread if max(*positions, 1) < len(unread) else [])
    if not answer.isdecimal():
        return []
    sizes = Counter(stems.values())
    counts = {name: sizes[stem] for name, stem in stems.items()} | lists
    return [name for name, count in counts.items() if max(int(answer), 2) <= count]
