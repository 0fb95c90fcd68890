"""What the conversation needs of a domain. `makers.py` has the benchmark's three, and users may write their own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ...core.grades import Row
from ...core.messages import Message, Role
from ...core.tools import ToolSpec


class Tau2World:
    """The databases and devices of one episode."""

    def call(self, name: str, arguments: dict[str, Any], by: Role) -> str:
        """A tool's result. An exception goes to the caller as an error."""
        raise NotImplementedError


class Tau2Domain:
    policy: str  # the agent's
    tools: list[ToolSpec]
    guidelines: str  # the customer's

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def tasks(self, split: str) -> Iterable[Row]:
        """Each has an `id` and the customer's `instructions`, and may have `user_tools` and a judge's `assertions`."""
        raise NotImplementedError

    def start(self, task: Row) -> Tau2World:
        raise NotImplementedError

    def checks(self, task: Row, messages: Sequence[Message]) -> dict[str, bool]:
        """The parts of the reward, by name. An episode passes if all do."""
        raise NotImplementedError
