"""Where an agent's tools come from: functions, a class that holds a sample's state, or an MCP server."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from ...core.errors import ConfigError
from .base import Toolbox, ToolError, ToolSession
from .mcp_server import MCPToolbox
from .python import ClassToolbox, FunctionToolbox

__all__ = ["ToolError", "ToolSession", "Toolbox", "toolbox_of"]


def toolbox_of(given: Any) -> Toolbox:
    if isinstance(given, Mapping):
        return MCPToolbox(given)
    if isinstance(given, type):
        return ClassToolbox(given)
    if inspect.isfunction(given):
        return FunctionToolbox(given)
    raise ConfigError(
        f"`tools` has a {type(given).__name__}. A tool is a function, a class (not an instance, since each sample "
        "gets its own), or an MCP server as dict(command=..., args=[...]) or dict(url=...)."
    )
