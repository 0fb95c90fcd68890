"""Tools, calls and results in the form of Anthropic's Messages API."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from ...core.messages import Message, ToolCall
from ...core.tools import NO_PARAMETERS, arguments_of

Block = dict[str, Any]
_CHOICES = {"auto": "auto", "required": "any", "none": "none"}


def with_tools_translated(values: dict[str, Any]) -> dict[str, Any]:
    """What is in Anthropic's own form already stays as it is."""
    if tools := values.get("tools"):
        values["tools"] = [_tool(tool["function"]) if "function" in tool else tool for tool in tools]
    choice = values.get("tool_choice")
    if isinstance(choice, str):
        values["tool_choice"] = {"type": _CHOICES.get(choice, choice)}
    elif choice and "function" in choice:
        values["tool_choice"] = {"type": "tool", "name": choice["function"]["name"]}
    if values.pop("parallel_tool_calls", None) is False and choice != "none":
        values["tool_choice"] = {"type": "auto", **values.get("tool_choice", {}), "disable_parallel_tool_use": True}
    return values


def _tool(function: dict[str, Any]) -> Block:
    tool = {name: value for name, value in function.items() if name != "parameters" and value is not None}
    if response := tool.pop("response", None):  # BFCL's field, which BFCL moves with these words
        note = f" The response field has the following schema: {json.dumps(response)}"
        tool["description"] = tool.get("description", "") + note
    return tool | {"input_schema": function.get("parameters") or NO_PARAMETERS}


def with_calls_translated(messages: list[Message], sent: list[Block]) -> list[Block]:
    """`sent` has each message in OpenAI's form. The results of one turn's calls become one user message."""
    translated: list[Block] = []
    results: list[Block] = []
    for message, plain in zip(messages, sent, strict=True):
        if message.role == "tool":
            if not results:
                translated.append({"role": "user", "content": results})
            result = {"tool_use_id": message.tool_call_id, "content": plain["content"], "is_error": message.is_error}
            results.append({"type": "tool_result", **result})
            continue
        results = []
        if message.role != "assistant":
            translated.append(plain)
        elif content := _content(message, plain["content"]):  # a turn in which the model said nothing is refused
            translated.append({"role": "assistant", "content": content})
    return translated


def _content(message: Message, plain: Any) -> Any:
    if isinstance(plain, list) or not message.tool_calls:  # the service's own blocks, or text alone
        return plain
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call) or {}}
        for call in message.tool_calls
    ]
    return [{"type": "text", "text": message.text}, *calls] if message.text else calls


class Blocks:
    """Puts a reply's content blocks together, in order and with their signatures."""

    def __init__(self) -> None:
        self._started: list[tuple[Block, dict[str, list[str]]]] = []  # with the pieces that followed, by field
        self._by_index: dict[int | None, dict[str, list[str]]] = {}

    def start(self, block: Block, index: int | None) -> int:
        """Like `add`, it returns how many characters of content came."""
        self._by_index[index] = defaultdict(list)
        self._started.append((block, self._by_index[index]))
        return len(block.get("text") or block.get("thinking") or "") + (block.get("type") == "tool_use")

    def add(self, delta: Block, index: int | None) -> int:
        if index not in self._by_index:
            self.start({"type": str(delta.get("type")).removesuffix("_delta")}, index)
        for name in ("text", "thinking", "partial_json", "signature"):
            if isinstance(piece := delta.get(name), str):
                self._by_index[index][name].append(piece)
                return 0 if name == "signature" else len(piece)
        return 0

    def message(self, whole: bool) -> Message:
        """A `whole` message keeps its blocks, to be sent back."""
        blocks, calls = [], []
        for start, pieces in self._started:
            block = start | {name: (start.get(name) or "") + "".join(parts) for name, parts in pieces.items()}
            if "input" in block or block.get("type") == "tool_use":
                written = block.pop("partial_json", "") or json.dumps(block.get("input") or {}, ensure_ascii=False)
                call = ToolCall(block.get("id") or "", block.get("name") or "", written)
                block["input"] = arguments_of(call) or {}
                if block.get("type") == "tool_use":  # the service runs the other kinds itself
                    calls.append(call)
            if block.get("text") != "":  # the API refuses an empty text block
                blocks.append(block)
        text, reasoning = ("".join(block.get(name) or "" for block in blocks) for name in ("text", "thinking"))
        return Message("assistant", text, reasoning, tuple(calls), raw={"content": blocks} if whole else None)
