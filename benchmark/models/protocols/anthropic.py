"""Anthropic's Messages API."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct
from yarl import URL

from ...core.messages import as_messages, openai_messages
from ...core.registry import MODELS
from ...core.replies import Reply, Request, Usage
from ...core.tools import offers_tools
from ..engine.faults import Cause
from ..engine.responses import Reader, ServiceError, decode
from .anthropic_tools import Block, Blocks, with_calls_translated, with_tools_translated
from .diagnosis import unfinished
from .image_parts import with_anthropic_images
from .service import ServiceModel
from .vendor import Vendor

_VERSION = "2026-10-21"
_VERSION_WITH_SAMPLING = "2023-06-01"  # the newer one has no temperature, top_p or top_k
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}


@MODELS.register_module()
class AnthropicChat(ServiceModel):
    vendor = Vendor("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ("api.anthropic.com",), "https://api.anthropic.com")
    takes_tools = takes_images = True

    def __init__(self, api_version: str = "", **keys: Any) -> None:
        samples = {"temperature", "top_p", "top_k"} & set(keys.get("generation_kwargs") or ())
        self.api_version = str(api_version or (_VERSION_WITH_SAMPLING if samples else _VERSION))
        super().__init__(**keys)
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

    def missing_settings(self) -> Iterator[str]:
        yield from super().missing_settings()
        if not self.model:
            yield "Name the model with --model-name."


class _Event(Struct, gc=False):
    """A whole message, or an event of a stream."""

    type: str = ""
    content: list[Block] | None = None
    stop_reason: str | None = None
    model: str | None = None
    usage: dict[str, Any] | None = None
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
        self.usage: dict[str, int] = {}

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        if event.error or event.type == "error":
            raise ServiceError(data)
        event = event.message or event
        self.model = event.model or self.model
        if event.usage:  # later counts are totals
            self.usage |= {name: count for name, count in event.usage.items() if isinstance(count, int)}
        if event.type == "message_delta" and event.delta:
            self.stop_reason = event.delta.get("stop_reason") or self.stop_reason
            return 0
        if event.delta:
            return self.blocks.add(event.delta, event.index)
        self.stop_reason = event.stop_reason or self.stop_reason
        started = [event.content_block] if event.content_block else event.content or ()
        return sum(self.blocks.start(block, event.index) for block in started)

    def finish(self) -> Reply:
        if not self.stop_reason:
            raise unfinished()
        fresh, cached = self.usage.get("input_tokens"), self.usage.get("cache_read_input_tokens")
        written = self.usage.get("cache_creation_input_tokens", 0)
        return Reply(
            self.blocks.message(self.whole),
            finish_reason=_FINISH_REASONS.get(self.stop_reason, self.stop_reason),
            usage=Usage(
                None if fresh is None else fresh + (cached or 0) + written, self.usage.get("output_tokens"), cached
            ),
            model=self.model,
            rejected=Cause.CONTENT_FILTER.value if self.stop_reason == "refusal" else None,
        )
