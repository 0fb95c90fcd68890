"""OpenAI's Responses API, which vLLM, llama-server and LM Studio serve too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, structs
from yarl import URL

from ...core.messages import Message, ToolCall, as_messages
from ...core.registry import MODELS
from ...core.replies import Reply, Request, Usage
from ...core.tools import NO_PARAMETERS, offers_tools
from ..engine.faults import Cause
from ..engine.responses import Reader, ServiceError, decode
from .counts import count
from .diagnosis import aborted, empty, unfinished
from .image_parts import responses_content
from .openai import OpenAIChat

_WITHOUT_REASONING = re.compile(r"gpt-[34]|chatgpt")


@MODELS.register_module()
class OpenAIResponses(OpenAIChat):
    limit_key = "max_output_tokens"
    lacks_parameters = ("seed",)
    endpoints = ("/responses", "/chat/completions")

    def endpoint(self) -> URL:
        return self.api_route("/responses")

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"endpoint": "responses"}

    def body(self, request: Request) -> dict[str, Any]:
        body, messages = _translated(self.parameters(request)), as_messages(request.prompt)
        if len(messages) > 1 and messages[0].role == "system" and "instructions" not in body:
            body["instructions"], messages = messages[0].text, messages[1:]
        if offers_tools(request) and not _WITHOUT_REASONING.match(self.model):
            body.setdefault("include", ["reasoning.encrypted_content"])  # to be sent back with the results
        body |= {"model": self.model, "input": [item for message in messages for item in _items(message)]}
        return body | {"stream": True} if self.stream else body

    def reader(self, request: Request) -> Reader:
        return _ResponseReader(keep_items=offers_tools(request))


def _translated(values: dict[str, Any]) -> dict[str, Any]:
    """Rows and recipes name these as chat completions do."""
    if tools := values.get("tools"):
        # Unlike chat, this API makes a tool strict unless it is told otherwise.
        values["tools"] = [_flat(tool, "function", parameters=NO_PARAMETERS, strict=False) for tool in tools]
    if isinstance(choice := values.get("tool_choice"), dict):
        values["tool_choice"] = _flat(choice, "function")
    if effort := values.pop("reasoning_effort", None):
        values["reasoning"] = {"effort": effort, **values.get("reasoning", {})}
    if form := values.pop("response_format", None):
        values["text"] = {"format": _flat(form, "json_schema"), **values.get("text", {})}
    return values


def _flat(given: dict[str, Any], kind: str, **defaults: Any) -> dict[str, Any]:
    return {"type": kind, **defaults, **given[kind]} if kind in given else given


def _items(message: Message) -> Iterator[dict[str, Any]]:
    if message.raw and "output" in message.raw:
        mended = {call.id: {"arguments": call.arguments} for call in message.tool_calls}  # as an episode sends them
        yield from (item | mended.get(item.get("call_id"), {}) for item in message.raw["output"])
    elif message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.tool_call_id, "output": responses_content(message)}
    else:
        if message.content or not message.tool_calls:
            yield {"role": message.role_name or message.role, "content": responses_content(message)}
        for call in message.tool_calls:
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


class _Event(Struct, gc=False):
    """A whole response, or an event of a stream."""

    type: str = ""
    delta: Any = None
    item: dict[str, Any] | None = None
    response: _Event | None = None
    status: str | None = None
    output: list[dict[str, Any]] | None = None
    incomplete_details: Any = None
    model: Any = None
    usage: Any = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Event)


class _ResponseReader:
    """A stream repeats each item whole when it is done, so its deltas only show that content is arriving."""

    def __init__(self, keep_items: bool) -> None:
        self.keep_items = keep_items
        self.done_items: list[dict[str, Any]] = []
        self.response = _Event()

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        response = event.response or event
        if error := event.error or response.error:
            raise ServiceError(msgspec.json.encode({"error": error}), self._reply())
        if event.type == "error" or not (event.type or response.status):
            raise ServiceError(data)
        if event.type == "response.output_item.done" and event.item:
            self.done_items.append(event.item)
        elif event.response or not event.type:
            self.response = response
        return len(event.delta) if isinstance(event.delta, str) else 0

    def _output(self) -> list[dict[str, Any]]:
        listed = self.response.output or []
        return self.done_items if len(self.done_items) >= len(listed) else listed

    def _lost_its_text(self) -> bool:
        """A model that says nothing leaves an empty text, a call or only a thought; not a message with no text."""
        items = self._output()
        kinds = [item.get("type") for item in items]
        if "function_call" in kinds or list(_texts(items, "message")):
            return False
        return "message" in kinds or "reasoning" not in kinds

    def _reply(self) -> Reply:
        items, usage, model = self._output(), self.response.usage, self.response.model
        calls = tuple(
            ToolCall(item.get("call_id") or "", item.get("name") or "", item.get("arguments") or "")
            for item in items
            if item.get("type") == "function_call"
        )
        text, reasoning = "".join(_texts(items, "message")), "\n\n".join(_texts(items, "reasoning"))
        return Reply(
            Message("assistant", text, reasoning, calls, raw={"output": items} if self.keep_items else None),
            "tool_calls" if calls else "stop",
            Usage(
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(usage, "input_tokens_details", "cached_tokens"),
                count(usage, "output_tokens_details", "reasoning_tokens"),
            ),
            model if isinstance(model, str) else None,
        )

    def finish(self) -> Reply:
        reply, status = self._reply(), self.response.status
        if status in (None, "queued", "in_progress"):
            raise unfinished(reply)
        if status == "completed":
            if self._lost_its_text():
                raise empty(reply)
            return reply
        details = self.response.incomplete_details
        reason = details.get("reason") if isinstance(details, dict) else None
        if reason == "max_output_tokens":
            return structs.replace(reply, finish_reason="length")
        if reason == "content_filter":
            return structs.replace(reply, finish_reason=reason, rejected=Cause.CONTENT_FILTER.value)
        raise aborted(str(reason or status), reply)


def _texts(items: list[dict[str, Any]], kind: str) -> Iterator[str]:
    for item in items:
        parts = item.get("content") or item.get("summary") or ()
        if item.get("type") != kind:
            continue
        for part in parts if isinstance(parts, list) else [parts]:
            text = part.get("refusal") or part.get("text") if isinstance(part, dict) else part
            if isinstance(text, str):
                yield text
