"""AISBench's contract for a service of the user's own, on top of our engine."""

from __future__ import annotations

import asyncio
import copy
import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from inspect import iscoroutine
from typing import Any

from msgspec import structs
from yarl import URL

from ..core.errors import ConfigError, RunError
from ..core.introspection import own_classes
from ..core.redaction import log, redacted_url
from ..core.replies import Reply, Request
from ..models.engine.faults import Cause, Fault
from ..models.engine.responses import Call, Reader, ServiceError, unreadable
from ..models.formatting import Formatter
from ..models.protocols.diagnosis import empty
from ..models.protocols.openai_compatible import VLLMCustomAPI
from ..models.protocols.service import ServiceModel
from .output import Output, RequestOutput, our_prompt, their_prompt

_HOOKS = ("_get_url", "get_request_body", "parse_text_response", "parse_stream_response")


class _Attempt(RequestOutput):
    """Carries what the shipped protocol needs when a hook calls `super()`."""

    request: Request
    reader: Reader | None = None
    held = 0  # characters that `reader` has of a stream; they reach `content` at its end


class Hooks(ServiceModel):
    """Sends through the four hooks. Each defaults to the shipped protocol that the class derives from, if any."""

    is_api, logger = True, log
    url: str = ""

    @property
    def base_url(self) -> str:
        return str(vars(self).get("base_url") or str(self.base.with_query(None)).rstrip("/") + "/")

    @base_url.setter
    def base_url(self, url: str) -> None:
        vars(self)["base_url"] = url

    def _get_url(self) -> str:
        return str(self.endpoint())

    async def get_request_body(self, input: Any, max_out_len: int | None, output: Any, **args: Any) -> Any:
        output.input = input
        unchanged = input == their_prompt(output.request.prompt)
        prompt = output.request.prompt if unchanged else our_prompt(input)
        return self.body(Request(prompt, max_out_len, output.request.stop))

    async def parse_text_response(self, data: Any, output: Any) -> None:
        output.reader = self.reader(output.request)
        output.reader.read(json.dumps(data).encode())
        output.fill(output.reader.finish())

    async def parse_stream_response(self, data: Any, output: Any) -> None:
        output.reader = output.reader or self.reader(output.request)
        output.held += output.reader.read(json.dumps(data).encode())

    def _get_service_model_path(self) -> str:
        """The first name in the server's list of models."""
        lister = VLLMCustomAPI(url=self.base_url, headers=self.headers)
        try:
            with ThreadPoolExecutor(1) as thread:  # the caller's thread may be running a loop
                return str(thread.submit(asyncio.run, lister.served_models()).result()[0]["id"])
        except Fault as fault:
            raise RunError(f"{self.base_url}: {fault.message}. {fault.fix}") from None

    @cached_property
    def _own_url(self) -> URL:
        return URL(self.url or self._get_url())

    @property
    def address(self) -> str:
        return redacted_url(str(self._own_url))

    @cached_property
    def _sampling(self) -> dict[str, Any]:
        return copy.deepcopy(self.generation_kwargs)

    def identity(self) -> dict[str, Any]:
        self.generation_kwargs = self._sampling
        return super().identity() | self.own_identity()

    async def call(self, request: Request) -> Call:
        output = _Attempt()
        output.request, output.uuid = request, os.urandom(16).hex()
        # Hooks read `generation_kwargs`, and often change it: each request gets its own copy, and its own seed.
        self.generation_kwargs = self._sampling
        self.generation_kwargs = self.sampling(request.repeat) | (request.parameters or {})
        body = self.get_request_body(their_prompt(request.prompt), request.max_out_len, output)
        body = await body if iscoroutine(body) else body
        parse = self.parse_stream_response if self.stream else self.parse_text_response
        return Call(self._own_url, self.headers, body, _HookReader(parse, output), self.stream)

    def preview(self, request: Request) -> Any:
        return _at_once(self.call(request)).body


class BaseAPIModel(Hooks):
    """A subclass defines `_get_url`, `get_request_body`, and the parser for whole or for streamed replies.

    `input` is a plain text, unless there is a `meta_template`: then a dialogue comes as a list of {role, prompt}.
    """

    def __init__(
        self,
        path: str = "",
        stream: bool = False,
        max_out_len: int | None = 4096,
        retry: int = 2,
        host_ip: str = "localhost",
        host_port: int = 8080,
        url: str = "",
        meta_template: dict[str, Any] | None = None,
        generation_kwargs: dict[str, Any] | None = None,
        enable_ssl: bool = False,
        verbose: bool = False,
        api_key: str = "",
        model: str = "",
        trust_remote_code: bool = False,
        headers: dict[str, str] | None = None,
    ) -> None:
        where = {"url": url, "host_ip": host_ip, "host_port": host_port, "enable_ssl": enable_ssl}
        keys: dict[str, Any] = {"api_key": api_key, "headers": headers, "trust_remote_code": trust_remote_code, **where}
        model = model or getattr(self, "model", "")
        super().__init__(model, path=path, stream=stream, generation_kwargs=generation_kwargs, **keys)
        vars(self).update(where, max_out_len=max_out_len, retry=retry, verbose=verbose, api_key=api_key)
        self._given_url, self.meta_template = url, meta_template
        needed = ["get_request_body", "parse_stream_response" if stream else "parse_text_response"]
        if missing := [name for name in needed if getattr(type(self), name) is getattr(Hooks, name)]:
            raise ConfigError(f"{type(self).__name__} must define `{missing[0]}` (`stream` is {stream}).")

    @property
    def meta_template(self) -> dict[str, Any] | None:
        return self._meta_template

    @meta_template.setter
    def meta_template(self, template: dict[str, Any] | None) -> None:
        self._meta_template, self.chat = template, bool(template)
        self.formatter = Formatter(self.chat, template)

    def _get_url(self) -> str:
        return str(self.base)

    @cached_property
    def _own_url(self) -> URL:
        return URL(self._get_url() if self.url == self._given_url else self.url)


class _HookReader:
    def __init__(self, parse: Callable[[Any, Output], Any], output: _Attempt) -> None:
        self._parse, self._output, self._events = parse, output, 0
        self._model: str | None = None  # who answers, which no hook reports

    def read(self, data: bytes) -> int:
        try:
            event = json.loads(data.decode(errors="replace"))
        except (ValueError, RecursionError):
            raise unreadable(data) from None
        if isinstance(event, dict) and event.get("error"):
            raise ServiceError(data)
        if isinstance(event, dict) and isinstance(event.get("model"), str):
            self._model = event["model"] or self._model
        before = self._size()
        _at_once(self._parse(event, self._output))
        self._events += 1
        return max(0, self._size() - before)

    def _size(self) -> int:
        texts = (self._output.content, self._output.reasoning_content)
        return self._output.held + sum(len(text) for text in texts if isinstance(text, str))

    def finish(self) -> Reply:
        output = self._output
        if output.error_info or not self._events:
            raise Fault(Cause.TRANSIENT, str(output.error_info) or "The reply was empty", "Check the server's log.")
        if output.reader:
            shipped = output.reader.finish()  # it knows a cut stream from a finished one
            if shipped.rejected:
                return shipped
            if output.held:
                output.content = output.content or shipped.text
                output.reasoning_content = output.reasoning_content or shipped.reasoning
            output.finish_reason = output.finish_reason or shipped.finish_reason
            output.input_tokens = output.input_tokens or shipped.usage.input_tokens
            output.output_tokens = output.output_tokens or shipped.usage.output_tokens
        if output.content is None and not (output.reasoning_content or output.finish_reason or output.output_tokens):
            raise empty()
        return structs.replace(output.reply(output.request.max_out_len), model=self._model)


def _at_once(result: Any) -> Any:
    """The hooks are coroutines by contract, but parse between two reads of a socket."""
    if not iscoroutine(result):
        return result
    try:
        while result.send(None) is None:
            pass
    except StopIteration as end:
        return end.value
    result.close()
    raise RunError(f"`{result.__qualname__}` must not wait for input or output, only read what it is given.")


class _OptionalHooks(Hooks):
    """For a user's subclass of a shipped protocol that has a constructor and no hook.

    It follows AISBench's contract only if that constructor set `url` or `base_url`.
    """

    @property
    def _hooked(self) -> bool:
        return bool(vars(self).keys() & {"url", "base_url"})

    @property
    def address(self) -> str:
        return super().address if self._hooked else super(Hooks, self).address

    def identity(self) -> dict[str, Any]:
        return super().identity() if self._hooked else super(Hooks, self).identity()

    async def call(self, request: Request) -> Call:
        return await (super().call(request) if self._hooked else super(Hooks, self).call(request))


def with_hooks(kind: type) -> type:
    """A subclass of a shipped protocol that defines a hook means it to be called."""
    if not issubclass(kind, ServiceModel) or issubclass(kind, Hooks):
        return kind
    own = own_classes(kind)
    defined = {name for base in own for name in vars(base)}
    if defined.isdisjoint([*_HOOKS, "__init__"]):
        return kind
    hooks = _OptionalHooks if defined.isdisjoint(_HOOKS) else Hooks
    shipped = next(base for base in kind.__mro__ if base not in own)
    hooked = type("Hooked", (hooks, shipped), {"__module__": __name__})
    return type(kind.__name__, (kind, hooked), {"__module__": kind.__module__})
