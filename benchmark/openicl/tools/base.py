"""What every source of tools is to an agent."""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from ...core.grades import Row
from ...core.tools import ToolSpec


class ToolError(Exception):
    """A call failed. The model is told why, and the episode goes on."""


class ToolSession(Protocol):
    """The tools as one episode has them."""

    async def call(self, name: str, arguments: dict[str, Any]) -> str: ...

    def state(self) -> dict[str, Any]: ...


class Toolbox:
    specs: list[ToolSpec]
    version = ""  # changes when the tools may behave otherwise
    has_state = False  # which starts afresh in each session
    takes_row = False
    max_episodes = 512

    def open(self, row: Row | None) -> AbstractAsyncContextManager[ToolSession]:
        raise NotImplementedError
