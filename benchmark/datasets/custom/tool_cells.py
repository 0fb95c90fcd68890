"""Reads the cells that hold tools and calls. Each comes out in OpenAI's chat form."""

from __future__ import annotations

import re
from typing import Any

from ...core.messages import tool_call_from_openai
from ...core.tools import ToolSpec, arguments_of, tool_spec
from ...grading.json_values import schema_fault
from ...grading.tool_calls import call_error
from .cells import RowError, shown, structured
from .records import as_text


def _objects(name: str, cell: Any, example: str) -> list[dict[str, Any]]:
    """A list of objects, or one. Each may have its fields under `function`."""
    found = structured(cell) if as_text(cell).strip() else None
    items = [found] if isinstance(found, dict) else [] if found is None else found
    if isinstance(items, list) and all(isinstance(item, dict) for item in items):
        functions = [item.get("function") or item for item in items]
        if all(isinstance(each, dict) and each.get("name") and isinstance(each["name"], str) for each in functions):
            return functions
    raise RowError(f"`{name}` is {shown(cell)}. Write a JSON list such as [{example}].")


def tool_list(cell: Any) -> list[ToolSpec]:
    """Also in the flat forms of the Responses API and of Anthropic."""
    if "{" not in as_text(cell):
        return []  # a column of words that happens to have this name
    tools = []
    for given in _objects("tools", cell, '{"name": "f", "description": "...", "parameters": {...}}'):
        function = {"parameters" if key == "input_schema" else key: value for key, value in given.items()}
        function = {key: value for key, value in function.items() if key != "type" and value is not None}
        schema = function.get("parameters", {})
        if fault := schema_fault(schema) if isinstance(schema, dict) else "it is not an object":
            raise RowError(f"`parameters` of the tool `{function['name']}` is not a usable JSON Schema: {fault}.")
        tools.append(tool_spec(function))
    return tools


def with_openai_calls(cell: Any) -> Any:
    """A `messages` cell, with Anthropic's `tool_use` and `tool_result` blocks as OpenAI's calls and results."""
    if not isinstance(messages := structured(cell), list):
        return messages
    return [each for message in messages for each in _translated(message)]


def _translated(message: Any) -> list[Any]:
    blocks = message.get("content") if isinstance(message, dict) else None
    if not (isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)):
        return [message]
    calls, results, rest = [], [], []
    for block in blocks:
        if block.get("type") == "tool_use":
            function = {"name": block.get("name"), "arguments": block.get("input")}
            calls.append({"id": block.get("id"), "type": "function", "function": function})
        elif block.get("type") == "tool_result":
            content = block.get("content") or ""
            results.append({"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": content})
        else:
            rest.append(block)
    if calls:
        return [message | {"content": rest or None, "tool_calls": calls}]
    return [*results, message | {"content": rest}] if rest or not results else results


def holds_calls(cell: Any, tools: list[ToolSpec]) -> bool:
    """Whether a cell writes a call of one of the tools, in any notation."""
    names = "|".join(re.escape(tool["function"]["name"]) for tool in tools)
    return bool(tools and re.search(rf"""[{{:]\s*\\?["'](?:{names})\\?["']|\b(?:{names})\(""", as_text(cell)))


def expected_calls(cell: Any, tools: list[ToolSpec]) -> list[dict[str, Any]]:
    calls = []
    for given in _objects("tool_calls", cell, '{"name": "f", "arguments": {"x": 1}}'):
        name = given["name"]
        if unknown := given.keys() - {"name", "arguments", "input", "id", "call_id", "type"}:
            raise RowError(f"the expected call of `{name}` has `{min(unknown)}`. Put its arguments in `arguments`.")
        function = {"name": name, "arguments": given.get("arguments", given.get("input"))}
        call = tool_call_from_openai({"function": function})
        if fault := call_error(call, tools):  # no reply could be right
            raise RowError(f"its expected call does not fit its `tools`: {fault}. Correct one of them.")
        calls.append({"function": {"name": name, "arguments": arguments_of(call)}})
    return calls
