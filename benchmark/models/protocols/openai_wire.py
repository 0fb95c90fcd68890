"""Replies in the OpenAI format: chat or text, whole or streamed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec import Struct

from ...core.messages import Message, ToolCall, tool_call_from_openai
from ...core.replies import Reply, TokenLogprob, Usage
from ...core.tools import arguments_of
from ..engine.faults import Cause
from ..engine.responses import ServiceError, decode
from .diagnosis import aborted, unfinished
from .likelihood import scored_reply

_ABORTED = ("abort", "aborted", "error", "server_interrupted", "insufficient_system_resource")


class _Part(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[dict[str, Any]] | None = None


class _Choice(Struct, gc=False):
    delta: _Part | None = None
    message: _Part | None = None
    text: str | None = None
    finish_reason: str | None = None
    logprobs: dict[str, Any] | None = None


class _PromptDetails(Struct, gc=False):
    cached_tokens: int | None = None


class _Usage(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    prompt_cache_hit_tokens: int | None = None


class _Event(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Event)


class OpenAIReader:
    __slots__ = ("call_places", "calls", "finish_reason", "logprobs", "model", "reasoning", "text", "usage")

    def __init__(self) -> None:
        self.text, self.reasoning = StringIO(newline=""), StringIO(newline="")
        self.finish_reason: str | None = None
        self.usage: _Usage | None = None
        self.model: str | None = None
        self.calls: list[ToolCall] = []
        self.call_places: dict[object, int] = {}
        self.logprobs: list[TokenLogprob] = []

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        if event.error or (event.choices is None and (b'"error"' in data or b'"message"' in data)):
            raise ServiceError(data)
        self.usage, self.model = event.usage or self.usage, event.model or self.model
        if not event.choices:
            return 0
        choice = event.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        if choice.logprobs:
            self.logprobs += _token_logprobs(choice.logprobs)
        if choice.message:  # a whole reply is finished, even if it does not say why
            self.finish_reason = self.finish_reason or "stop"
        if not (part := choice.delta or choice.message):
            return self.text.write(choice.text or "")
        content = part.content or part.refusal or ""
        if not isinstance(content, str):
            content = "".join(piece.get("text") or "" for piece in content)
        held = self.text.write(content)
        if thought := part.reasoning_content or part.reasoning:
            held += self.reasoning.write(thought)
        for piece in part.tool_calls or ():
            held += self._add_to_call(piece, whole=part is choice.message)
        return held

    def _add_to_call(self, piece: dict[str, Any], whole: bool) -> int:
        """A streamed call comes in pieces with one `index`. Some servers give none, or the same one to every call."""
        new, index = tool_call_from_openai(piece | {"function": piece.get("function") or {}}), piece.get("index")
        place = None if whole else self.call_places.get(index)
        if place is None or _begins_a_call(new, self.calls[place]):
            self.call_places[index] = len(self.calls)
            self.calls.append(new)
        else:
            old = self.calls[place]
            raw = (old.raw or {}) | (new.raw or {})
            arguments = old.arguments + new.arguments
            self.calls[place] = ToolCall(old.id or new.id, old.name or new.name, arguments, raw or None)
        return 1 + len(new.arguments)

    def finish(self) -> Reply:
        if not self.finish_reason:
            raise unfinished()
        if self.finish_reason in _ABORTED:
            raise aborted(self.finish_reason)
        usage = self.usage or _Usage()
        details = usage.prompt_tokens_details
        filtered = self.finish_reason == "content_filter"
        return Reply(
            Message("assistant", self.text.getvalue(), self.reasoning.getvalue(), tuple(self.calls)),
            self.finish_reason,
            Usage(
                usage.prompt_tokens,
                usage.completion_tokens,
                details.cached_tokens if details else usage.prompt_cache_hit_tokens,
            ),
            self.model,
            tuple(self.logprobs),
            rejected=Cause.CONTENT_FILTER.value if filtered else None,
        )


def _begins_a_call(new: ToolCall, old: ToolCall) -> bool:
    if not (new.name and old.name):
        return False
    if new.id and old.id and new.id != old.id:
        return True
    return new.name != old.name or bool(old.arguments and new.arguments.strip() and arguments_of(old) is not None)


def _token_logprobs(given: dict[str, Any]) -> Iterator[TokenLogprob]:
    """Chat lists its tokens under `content`. Completions have a list for each field."""
    for each in given.get("content") or ():
        top = tuple((other.get("token") or "", other.get("logprob")) for other in each.get("top_logprobs") or ())
        yield TokenLogprob(each.get("token") or "", each.get("logprob"), _finite(top))
    columns = (given.get(name) or () for name in ("tokens", "token_logprobs", "top_logprobs"))
    for token, logprob, others in zip_longest(*columns):
        yield TokenLogprob(str(token), logprob, _finite((others or {}).items()))


def _finite(top: Iterable[tuple[str, float | None]]) -> tuple[tuple[str, float], ...]:
    """Minus infinity comes as null."""
    return tuple((token, logprob) for token, logprob in top if logprob is not None and logprob > -math.inf)


class _Logprobs(Struct, gc=False):
    tokens: list[str | int] | None = None
    token_logprobs: list[float | None] | None = None


class _EchoedChoice(Struct, gc=False):
    logprobs: _Logprobs | None = None


class _Echo(Struct, gc=False):
    choices: list[_EchoedChoice] | None = None
    usage: _Usage | None = None


_echo_decoder = msgspec.json.Decoder(_Echo)


class EchoReader:
    """A completion with `echo` and `logprobs`: the prompt's tokens, then the one that was generated."""

    def read(self, data: bytes) -> int:
        echo: _Echo = decode(_echo_decoder, data)
        if not echo.choices:
            raise ServiceError(data)
        self._found, self._usage = echo.choices[0].logprobs or _Logprobs(), echo.usage or _Usage()
        return 0

    def finish(self) -> Reply:
        tokens, logprobs = self._found.tokens or [], self._found.token_logprobs or []
        end = self._usage.prompt_tokens or -1
        if len(tokens) < end:
            tokens = []
        return scored_reply(tokens[:end], logprobs[:end], self._usage.completion_tokens)
