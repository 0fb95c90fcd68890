"""Replies in the OpenAI format: chat or text, whole or streamed."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec import Struct, structs

from ...core.endings import known_ending
from ...core.messages import Message, ToolCall, tool_call_from_openai
from ...core.replies import Reply, TokenLogprob
from ...core.tools import arguments_of
from ..engine.responses import PING, ServiceError, decode
from .counts import openai_usage
from .diagnosis import empty, unfinished
from .likelihood import scored_reply

_END_TOKENS = 2  # that a model which says nothing may be counted


class _Part(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    refusal: Any = None
    tool_calls: list[dict[str, Any]] | None = None


class _Choice(Struct, gc=False):
    delta: _Part | None = None
    message: _Part | None = None
    text: str | None = None
    finish_reason: str | None = None
    logprobs: Any = None
    error: Any = None


class _Event(Struct, gc=False):
    """A field that does not decide the answer may have any shape."""

    choices: list[_Choice] | None = None
    usage: Any = None
    model: Any = None
    system_fingerprint: Any = None
    error: Any = None
    message: Any = None
    type: Any = None


_decoder = msgspec.json.Decoder(_Event)


class OpenAIReader:
    def __init__(self) -> None:
        self.text, self.reasoning = StringIO(newline=""), StringIO(newline="")
        self.finish_reason: str | None = None
        self.usage: Any = None
        self.model: Any = None
        self.system_fingerprint: Any = None
        self.has_content = self.whole = False
        self.calls: list[ToolCall] = []
        self.call_places: dict[object, int] = {}
        self.logprobs: list[TokenLogprob] = []

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        self.usage, self.model = event.usage or self.usage, event.model or self.model
        self.system_fingerprint = event.system_fingerprint or self.system_fingerprint
        if not event.choices:
            if event.error or event.type == "error" or (event.message and not PING.match(str(event.type).encode())):
                raise ServiceError(data, self._reply())
            return 0
        choice = event.choices[0]
        held = self._read_choice(choice)
        if error := event.error or choice.error:  # without the model's words, which may sound like an error
            raise ServiceError(msgspec.json.encode({"error": error}), self._reply())
        return held

    def _read_choice(self, choice: _Choice) -> int:
        if choice.finish_reason and (_is_proper(self.finish_reason) or not known_ending(choice.finish_reason)):
            self.finish_reason = choice.finish_reason  # no other ending may hide a failure, nor `stop` a cut
        if choice.logprobs:
            with suppress(AttributeError, TypeError):
                self.logprobs += _token_logprobs(choice.logprobs)
        self.whole |= choice.message is not None and choice.delta is None
        if not (part := choice.delta or choice.message):
            self.has_content |= choice.text is not None
            return self.text.write(choice.text or "")
        self.has_content |= part.content is not None
        content, thought = part.content or part.refusal or "", part.reasoning_content or part.reasoning or ""
        if not isinstance(content, str):
            content, thought = _text_of(content), thought or _thought_of(content)
        held = self.text.write(content)
        if thought:
            held += self.reasoning.write(_text_of(thought))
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

    def _reply(self) -> Reply:
        return Reply(
            Message("assistant", self.text.getvalue(), self.reasoning.getvalue(), tuple(self.calls)),
            self.finish_reason or "stop",  # a whole reply is finished, even if it does not say why
            openai_usage(self.usage),
            _name(self.model),
            tuple(self.logprobs),
            system_fingerprint=_name(self.system_fingerprint),
        )

    def finish(self) -> Reply:
        reply = self._reply()
        if not (self.finish_reason or self.whole):
            raise unfinished(reply)
        if _is_proper(self.finish_reason) and not (reply.text or self.calls or self._chose_silence(reply)):
            raise empty(reply)
        return reply

    def _chose_silence(self, reply: Reply) -> bool:
        """Whether a reply with no text is the model's doing, and not the loss of its text."""
        if not self.finish_reason:
            return False
        tokens = reply.usage.output_tokens or 0
        return self.has_content or bool(reply.reasoning or reply.usage.reasoning_tokens) or 0 < tokens <= _END_TOKENS


def _is_proper(finish_reason: str | None) -> bool:
    return not finish_reason or known_ending(finish_reason) in ("stop", "tool_calls")


def _name(given: Any) -> str | None:
    return given if isinstance(given, str) else None


def _text_of(given: Any) -> str:
    """A text, or those of a list of parts."""
    if isinstance(given, list):
        return "".join(map(_text_of, given))
    return _name(given.get("text") if isinstance(given, dict) else given) or ""


def _thought_of(parts: Any) -> str:
    """Mistral's reasoning is a part of the content."""
    return "".join(_text_of(part.get("thinking")) for part in parts if isinstance(part, dict))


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
    top_logprobs: list[msgspec.Raw] | None = None  # decoded only near the end, where a continuation is


class _EchoedChoice(Struct, gc=False):
    logprobs: _Logprobs | None = None


class _Echo(Struct, gc=False):
    choices: list[_EchoedChoice] | None = None
    usage: Any = None
    model: Any = None


_echo_decoder = msgspec.json.Decoder(_Echo)
_top_decoder = msgspec.json.Decoder()
_MOST_RANKED = 32


class EchoReader:
    """A completion with `echo` and `logprobs`: the prompt's tokens, then the one that was generated."""

    def read(self, data: bytes) -> int:
        echo: _Echo = decode(_echo_decoder, data)
        if not echo.choices:
            raise ServiceError(data)
        self._found, self._usage = echo.choices[0].logprobs or _Logprobs(), openai_usage(echo.usage)
        self._model = _name(echo.model)
        return 0

    def finish(self) -> Reply:
        tokens, logprobs = self._found.tokens or [], self._found.token_logprobs or []
        end = self._usage.input_tokens or -1
        if len(tokens) < end:
            tokens = []
        tops = self._found.top_logprobs or []
        last = map(_top_decoder.decode, tops[:end][-_MOST_RANKED:] if len(tops) == len(tokens) else ())
        last_tops = [tuple(top.items()) if isinstance(top, dict) else () for top in last]
        reply = scored_reply(tokens[:end], logprobs[:end], self._usage.output_tokens, last_tops)
        return structs.replace(reply, model=self._model)
