"""Whether tool calls fit their schemas, and whether they are the calls that were expected."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.messages import ToolCall
from ..core.tools import ToolSpec, arguments_of
from .json_values import same_value, schema_violation

_LONGEST_REASON = 200


def call_error(call: ToolCall, tools: Sequence[ToolSpec]) -> str | None:
    """Why a call is not a valid use of any of the tools."""
    offered = {tool["function"]["name"]: tool["function"] for tool in tools}
    if call.name not in offered:
        return f"there is no tool `{call.name}`"
    if (arguments := arguments_of(call)) is None:
        return f"the arguments of `{call.name}` are not a JSON object"
    return schema_violation(arguments, offered[call.name].get("parameters") or {})


def difference(calls: Sequence[ToolCall], expected: Sequence[ToolCall], tools: Sequence[ToolSpec]) -> str | None:
    """How the calls differ from the expected ones, in any order. An argument left out has its schema's default."""
    defaults = {tool["function"]["name"]: _defaults(tool["function"].get("parameters") or {}) for tool in tools}

    def filled(call: ToolCall) -> list[Any]:
        return [call.name, defaults.get(call.name, {}) | (arguments_of(call) or {})]

    if len(calls) != len(expected):
        return f"made {len(calls)} calls, not {len(expected)}"
    unused = list(map(filled, calls))
    for wanted in expected:
        place = next((place for place, call in enumerate(unused) if same_value(call, filled(wanted))), None)
        if place is None:
            return f"no call is {wanted.name}({wanted.arguments})"[:_LONGEST_REASON]
        del unused[place]
    return None


def _defaults(schema: Mapping[str, Any]) -> dict[str, Any]:
    properties = (schema.get("properties") or {}).items()
    return {name: own["default"] for name, own in properties if isinstance(own, dict) and "default" in own}
