"""What every reader of tool calls needs. Tools are described in OpenAI's chat form; a protocol translates them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from .messages import Message, ToolCall
from .replies import Request

ToolSpec = dict[str, Any]  # {"type": "function", "function": {"name": ..., "description": ..., "parameters": ...}}
NO_PARAMETERS = {"type": "object", "properties": {}}


def tool_spec(function: Mapping[str, Any]) -> ToolSpec:
    return {"type": "function", "function": dict(function)}


def offers_tools(request: Request) -> bool:
    return bool(request.parameters and request.parameters.get("tools"))


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """None if they are malformed. Some services write nothing for a call without arguments."""
    try:
        arguments = msgspec.json.decode(call.arguments.strip() or "{}")
    except (msgspec.DecodeError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def result_of(call: ToolCall, text: str, is_error: bool = False) -> Message:
    return Message("tool", text, tool_call_id=call.id, is_error=is_error)


def shown_calls(calls: tuple[ToolCall, ...]) -> str:
    return ", ".join(f"{call.name}({call.arguments})" for call in calls)
