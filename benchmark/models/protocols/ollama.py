"""Ollama's own API, for what its OpenAI-style routes hide: the context, dropped messages and the chat template."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from io import StringIO
from typing import Any

import msgspec
from msgspec import Struct, structs

from ...core.messages import as_messages
from ...core.replies import Reply, Request, Timing, Usage
from ..base import Backend
from ..engine.faults import Cause, Fault
from ..engine.responses import ServiceError, decode
from .counts import count
from .diagnosis import diagnose, unfinished

_FINGERPRINT = "fp_ollama"
DROPPED_IN_CHAT = ("top_k", "min_p", "repetition_penalty", "ignore_eos", "max_completion_tokens")
DROPPED_IN_RAW = ("ignore_eos", "max_completion_tokens")
_OPTION_NAMES = {"max_tokens": "num_predict", "repetition_penalty": "repeat_penalty"}
_WHOLE = {"truncate": False, "shift": False}  # refuse a long prompt, and end a reply where the context ends
_TEMPLATE_TOKENS = 32  # around one message, at most
LookUp = Callable[[str, Any], Awaitable[tuple[int, str]]]  # from a path and a body or None, to a status and a text


def is_listed_by_ollama(entry: dict[str, Any]) -> bool:
    """It gives a model's namespace as its owner."""
    *namespaces, name = entry["id"].split("/")
    if not namespaces:
        return entry.get("owned_by") == "library"
    return ":" in name and entry.get("owned_by") == namespaces[-1]


async def loaded_model(look_up: LookUp, name: str) -> dict[str, Any]:
    """What Ollama says of a model, such as its `context_length`. It describes only those that it has loaded."""
    with suppress(Fault, ValueError, LookupError, TypeError):
        for loads in (False, True):
            if loads:
                await look_up("/api/generate", {"model": name})
            for entry in json.loads((await look_up("/api/ps", None))[1])["models"]:
                if entry["name"] in (name, f"{name}:latest"):
                    return dict(entry)
    return {}


def raw_body(name: str, request: Request, parameters: dict[str, Any], stream: bool) -> dict[str, Any]:
    """For `/api/generate`. Ollama's `/v1/completions` would wrap the text in the chat template."""
    options = {_OPTION_NAMES.get(key, key): value for key, value in parameters.items()}
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    return {"model": name, "prompt": request.prompt, "raw": True, "stream": stream, "options": options, **_WHOLE}


class _Generated(Struct, gc=False):
    response: str = ""
    thinking: str = ""
    done_reason: str | None = None
    model: str | None = None
    prompt_eval_count: Any = None
    eval_count: Any = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Generated)


class RawReader:
    def __init__(self) -> None:
        self.text, self.reasoning = StringIO(newline=""), StringIO(newline="")
        self.last = _Generated()

    def read(self, data: bytes) -> int:
        self.last = decode(_decoder, data)
        if self.last.error:
            raise ServiceError(data)
        return self.text.write(self.last.response) + self.reasoning.write(self.last.thinking)

    def finish(self) -> Reply:
        last = self.last
        usage = Usage(count(last.prompt_eval_count), count(last.eval_count))
        texts = self.text.getvalue(), self.reasoning.getvalue()
        reply = Reply.of(*texts, finish_reason=last.done_reason, usage=usage, model=last.model)
        if not last.done_reason:
            raise unfinished(reply)
        return reply


class NoTemplate:
    """Refuses a reply of Ollama's `/v1/completions`, where its list of models did not show what it is."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def send(self, request: Request, timing: Timing) -> Reply:
        reply = await self._backend.send(request, timing)
        if reply.system_fingerprint == _FINGERPRINT:
            fix = "Give Ollama's own address as --url, or use a chat config such as vllm_api_general_chat."
            raise Fault(Cause.FATAL, "Ollama wraps this plain text in the chat template", fix)
        return reply


class WholeChats:
    """Ollama drops the oldest messages until a chat fits, and the start of the context when a reply outgrows it."""

    def __init__(self, backend: Backend, look_up: LookUp, name: str, context: int | None) -> None:
        self._backend, self._look_up, self._name, self._context = backend, look_up, name, context

    async def send(self, request: Request, timing: Timing) -> Reply:
        reply = await self._backend.send(request, timing)
        read, written = reply.usage.input_tokens or 0, reply.usage.output_tokens or 0
        if self._may_lack_a_message(request, read):
            await self._require_fit(request)
        if self._context and read < self._context < read + written - 1:
            reply = structs.replace(reply, finish_reason="length")
            return reply.with_notes(limit_lowered=True, cut_by_context=self._context)
        return reply

    def _may_lack_a_message(self, request: Request, read: int) -> bool:
        """One is dropped only if it would not fit beside the rest, and it has no more tokens than bytes."""
        sizes = [len(message.text.encode(errors="replace")) for message in as_messages(request.prompt)[:-1]]
        return bool(sizes) and read + max(sizes) + _TEMPLATE_TOKENS > (self._context or 0)

    async def _require_fit(self, request: Request) -> None:
        """Only the native route can be told to refuse a chat that is too long."""
        messages = [{"role": message.role, "content": message.text} for message in as_messages(request.prompt)]
        body = {"model": self._name, "messages": messages, "stream": False, "options": {"num_predict": 1}}
        status, text = await self._look_up("/api/chat", body | {"truncate": False})
        if status == 200:
            return
        fault = diagnose(status, text, None, ())
        if fault.cause is Cause.CONTEXT_LENGTH:
            fault.message = f"Ollama dropped the oldest messages to fit its context. {fault.message}"
        if fault.cause is not Cause.NOT_FOUND:  # a gateway may pass on only /v1
            raise fault
