"""What passes between a workflow and whoever started it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..models.engine.client import Activity


@dataclass(frozen=True)
class CommandResult:
    text: str  # for the console
    data: dict[str, Any] = field(default_factory=dict)  # for Python callers
    errors: Sequence[str] = ()
    exit_status: int = 0


class Watcher:
    """Shows progress. This one shows nothing."""

    @contextmanager
    def watching(self, activities: Sequence[Activity]) -> Iterator[None]:
        """The activities change while the block runs; read them from any thread."""
        yield
