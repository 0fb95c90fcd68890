"""Anthropic's Messages API."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct
from yarl import URL

from ...core.endings import known_ending
from ...core.messages import as_messages, openai_messages
from ...core.registry import MODELS
from ...core.replies import Reply, Request, Usage
from ...core.tools import offers_tools
from ..engine.responses import Call, Reader, ServiceError, decode
from .anthropic_tools import Block, Blocks, with_calls_translated, with_tools_translated
from .counts import count
from .diagnosis import empty, unfinished
from .image_parts import with_anthropic_images
from .service import ServiceModel
from .vendor import Vendor

_VERSION = "2026-10-21"
_VERSION_WITH_SAMPLING = "2023-06-01"  # the newer one has no temperature, top_p or top_k
_SAMPLING = frozenset(("temperature", "top_p", "top_k"))
_MOST_WITHOUT_A_STREAM = 20_000  # output tokens
_END_TOKENS = 4  # that a model which says nothing may be counted


@MODELS.register_module()
class AnthropicChat(ServiceModel):
    vendor = Vendor("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ("api.anthropic.com",), "https://api.anthropic.com")
    takes_tools = takes_images = True
    lacks_parameters = ("seed", "response_format")

    def __init__(self, api_version: str = "", **keys: Any) -> None:
        samples = _SAMPLING.intersection(keys.get("generation_kwargs") or ())
        self._version_is_free = not api_version and "anthropic-version" not in (keys.get("headers") or ())
        self.api_version = str(api_version or (_VERSION_WITH_SAMPLING if samples else _VERSION))
        super().__init__(**keys)
        self.stream |= (self.max_out_len or 0) > _MOST_WITHOUT_A_STREAM
        self.headers.setdefault("anthropic-version", self.api_version)

    @staticmethod
    def translate_keys(keys: dict[str, Any]) -> dict[str, Any]:
        """The API requires an output limit, so `max_out_len=None` means the default one."""
        if keys.get("max_out_len") or "max_tokens" in (keys.get("generation_kwargs") or ()):
            return keys
        return {name: value for name, value in keys.items() if name != "max_out_len"}

    def key_headers(self, api_key: str) -> dict[str, str]:
        return {"x-api-key": api_key} if api_key and self.api_version < _VERSION else super().key_headers(api_key)

    def endpoint(self) -> URL:
        return self.route("/v1/messages", "/v1/messages", "/v1")

    async def call(self, request: Request) -> Call:
        call = await super().call(request)
        if self._version_is_free and self.api_version == _VERSION and _SAMPLING.intersection(request.parameters or ()):
            headers = self.headers | {"anthropic-version": _VERSION_WITH_SAMPLING}
            if "Authorization" in headers and "Authorization" not in (self.given.get("headers") or ()):
                headers["x-api-key"] = headers.pop("Authorization").removeprefix("Bearer ")
            call.headers = headers
        return call

    def body(self, request: Request) -> dict[str, Any]:
        given = as_messages(request.prompt)
        messages = with_calls_translated(given, list(map(with_anthropic_images, openai_messages(given))))
        body = {**with_tools_translated(self.parameters(request)), "model": self.model}
        body["messages"] = [message for message in messages if message["role"] != "system"]
        if system := [own.text for own in given if (own.role_name or own.role) == "system"]:
            body["system"] = "\n".join(system)
        return body | {"stream": True} if self.stream else body

    def reader(self, request: Request) -> Reader:
        return _MessageReader(offers_tools(request))

    def needs_name(self) -> bool:
        return True


class _Event(Struct, gc=False):
    """A whole message, or an event of a stream."""

    type: str = ""
    content: list[Block] | None = None
    stop_reason: str | None = None
    model: Any = None
    usage: Any = None
    message: _Event | None = None
    index: int | None = None
    content_block: Block | None = None
    delta: Block | None = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Event)


class _MessageReader:
    def __init__(self, whole: bool) -> None:
        self.blocks, self.whole = Blocks(), whole
        self.stop_reason: str | None = None
        self.model: str | None = None
        self.usage: dict[str, Any] = {}
        self.thought = False

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        if event.error or event.type == "error":
            error = msgspec.json.encode({"error": event.error}) if event.error else data
            raise ServiceError(error, self._reply())
        event = event.message or event
        if isinstance(event.model, str):
            self.model = event.model or self.model
        if isinstance(event.usage, dict):  # later counts are totals
            self.usage |= {name: value for name, value in event.usage.items() if value is not None}
        if event.type == "message_delta" and event.delta:
            self.stop_reason = event.delta.get("stop_reason") or self.stop_reason
            return 0
        if event.delta:
            return self.blocks.add(event.delta, event.index)
        self.stop_reason = event.stop_reason or self.stop_reason
        started = [event.content_block] if event.content_block else event.content or ()
        self.thought |= any(block.get("type") in ("thinking", "redacted_thinking") for block in started)
        return sum(self.blocks.start(block, event.index) for block in started)

    def _reply(self) -> Reply:
        fresh, cached = count(self.usage, "input_tokens"), count(self.usage, "cache_read_input_tokens")
        written = count(self.usage, "cache_creation_input_tokens") or 0
        usage = Usage(
            None if fresh is None else fresh + (cached or 0) + written,
            count(self.usage, "output_tokens"),
            cached,
            count(self.usage, "output_tokens_details", "thinking_tokens"),
        )
        ending = self.stop_reason and (known_ending(self.stop_reason) or self.stop_reason)
        return Reply(self.blocks.message(self.whole), ending, usage, self.model)

    def finish(self) -> Reply:
        reply = self._reply()
        if not self.stop_reason:
            raise unfinished(reply)
        chose_silence = 0 < (reply.usage.output_tokens or 0) <= _END_TOKENS
        if reply.finish_reason == "stop" and not (reply.text or reply.message.tool_calls or chose_silence):
            raise empty(reply)
        if self.thought and not reply.reasoning and reply.usage.reasoning_tokens is None:
            return reply.with_notes(uncounted_reasoning=True)
        return reply
