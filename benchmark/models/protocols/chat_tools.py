"""Chat replies to requests with tools. Such a message goes back to the service, so all its fields are kept."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct, structs

from ...core.replies import Reply
from ...grading.reasoning import thought_apart
from ..engine.responses import decode
from .openai_wire import OpenAIReader

_READ_ALREADY = ("role", "content", "tool_calls", "refusal", "index")
_IN_PIECES = ("reasoning_content", "reasoning", "text", "summary")  # other fields come whole, some of them repeatedly


class _Choice(Struct, gc=False):
    delta: dict[str, Any] | None = None
    message: dict[str, Any] | None = None


class _Event(Struct, gc=False):
    choices: list[_Choice] | None = None


_decoder = msgspec.json.Decoder(_Event)


class WholeMessageReader(OpenAIReader):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[dict[str, Any]] = []

    def read(self, data: bytes) -> int:
        held = super().read(data)
        if choices := decode(_decoder, data).choices:
            part = choices[0].delta or choices[0].message or {}
            if further := {name: value for name, value in part.items() if name not in _READ_ALREADY}:
                self.pieces.append(further)
        return held

    def finish(self) -> Reply:
        reply, raw = super().finish(), _joined(self.pieces)
        if reply.message.tool_calls and not reply.text:
            raw["content"] = None
        elif thought_apart(reply.text, cut_off=False)[1] != reply.text:
            raw["content"] = reply.text  # the engine takes the thought out of the text
        return structs.replace(reply, message=structs.replace(reply.message, raw=raw or None))


def _joined(pieces: list[dict[str, Any]]) -> dict[str, Any]:
    """The object that a stream sent in pieces. An empty text stays, since DeepSeek wants that back too."""
    values: dict[str, list[Any]] = {}
    for piece in pieces:
        for name, value in piece.items():
            if value is not None and value != []:
                values.setdefault(name, []).append(value)
    whole: dict[str, Any] = {}
    for name, parts in values.items():
        if len(parts) > 1 and name in _IN_PIECES and all(isinstance(part, str) for part in parts):
            whole[name] = "".join(parts)
        elif len(parts) > 1 and all(isinstance(part, list) for part in parts):
            whole[name] = _joined_items([item for part in parts for item in part])
        else:
            whole[name] = next(filter(None, reversed(parts)), parts[-1])
    return whole


def _joined_items(items: list[Any]) -> list[Any]:
    """As in OpenRouter's `reasoning_details`, the pieces of one item share an index, a type and any id."""
    if not all(isinstance(item, dict) and "index" in item for item in items):
        return items
    groups: dict[str, list[dict[str, Any]]] = {}
    for item in items:
        groups.setdefault(str([item.get(key) for key in ("index", "type", "id")]), []).append(item)
    return list(map(_joined, groups.values()))
