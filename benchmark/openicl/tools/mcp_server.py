"""Tools of a Model Context Protocol server. Each episode has a connection, and so a local server, of its own."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import Any

from msgspec import Struct

from ...config.values import checked
from ...core.errors import ConfigError, check_keys, missing_extra
from ...core.grades import Row
from ...core.redaction import redacted_url
from ...core.tools import ToolSpec, tool_spec
from ...models.engine.faults import Cause, Fault
from .base import Toolbox, ToolError, ToolSession

_MOST_PROCESSES = 16
_SECONDS_TO_START = 120


class _Address(Struct, frozen=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] | None = None
    cwd: str | None = None
    url: str = ""


class MCPToolbox(Toolbox):
    def __init__(self, given: Mapping[str, Any]) -> None:
        check_keys(given, _Address.__struct_fields__, "an MCP server of `tools`")
        self._address = address = checked(dict(given), _Address, "an MCP server of `tools`")
        if bool(address.command) == bool(address.url):
            raise ConfigError("An MCP server in `tools` needs either a `command` or a `url`.")
        if not find_spec("mcp"):
            raise missing_extra("An MCP server", "mcp", least_python="3.11")
        self._name = address.command or redacted_url(address.url)
        if address.command:
            self.has_state, self.max_episodes = True, _MOST_PROCESSES
        with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop, as a notebook is
            self.specs = thread.submit(asyncio.run, self._listed()).result()

    async def _listed(self) -> list[ToolSpec]:
        try:
            async with self._connected() as client:
                pages = [await client.list_tools()]
                while pages[-1].next_cursor:
                    pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
        except Fault as fault:
            raise ConfigError(f"{fault.message} {fault.fix}") from None
        return [
            tool_spec({"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema})
            for page in pages
            for tool in page.tools
        ]

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Any]:
        from mcp import Client, StdioServerParameters

        address, stack = self._address, AsyncExitStack()
        local = StdioServerParameters(command=address.command, args=address.args, env=address.env, cwd=address.cwd)
        try:
            client = await stack.enter_async_context(
                Client(address.url or local, read_timeout_seconds=_SECONDS_TO_START)
            )
        except Exception as error:
            raise _lost(self._name, error) from None
        try:
            yield client
        finally:
            await stack.aclose()  # without our own exception, which the client would wrap in a group

    @asynccontextmanager
    async def open(self, row: Row | None) -> AsyncIterator[ToolSession]:
        async with self._connected() as client:
            yield _Session(client, self._name)


class _Session:
    def __init__(self, client: Any, name: str) -> None:
        self._client, self._name = client, name

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        try:
            result = await self._client.call_tool(name, arguments, read_timeout_seconds=float("inf"))
        except MCPError as error:
            raise _lost(self._name, error) if error.code == CONNECTION_CLOSED else ToolError(str(error)) from None
        text = "\n".join(part.text if part.type == "text" else f"[{part.type}]" for part in result.content)
        if result.is_error:
            raise ToolError(text)
        return json.dumps(result.structured_content) if result.structured_content and not text else text

    def state(self) -> dict[str, Any]:
        return {}


def _lost(name: str, error: BaseException) -> Fault:
    """A server that is gone is no wrong answer of the model's."""
    while error.args and isinstance(error.args[-1], list) and error.args[-1]:  # a group of exceptions
        error = error.args[-1][0]
    return Fault(Cause.TRANSIENT, f"The MCP server {name} does not answer: {error}.", "Check that it runs by itself.")
