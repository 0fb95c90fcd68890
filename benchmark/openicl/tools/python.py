"""Tools that are Python functions, or the public methods of a class."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager
from copy import deepcopy
from enum import Enum
from functools import partial
from queue import SimpleQueue
from typing import Any

import msgspec

from ...config.describe import digest, source_digest
from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.redaction import redact
from ...core.registry import parameters
from .base import Toolbox, ToolError, ToolSession
from .signature import PythonTool


class FunctionToolbox(Toolbox):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._tool = function, PythonTool(function, function.__name__)
        self.specs, self.version = [self._tool.spec], digest(function, 8)

    @asynccontextmanager
    async def open(self, row: Row | None) -> AsyncIterator[ToolSession]:
        with _Worker() as worker:
            yield _Session({self._tool: self._function}, worker)


class ClassToolbox(Toolbox):
    """Each sample gets an instance, built with its row if the constructor has a parameter `row`."""

    has_state = True

    def __init__(self, kind: type) -> None:
        self._kind, self.version = kind, source_digest(kind)
        self._tools = [
            PythonTool(method, name, takes_self=inspect.isfunction(inspect.getattr_static(kind, name)))
            for name, method in inspect.getmembers(kind, inspect.isroutine)
            if not name.startswith("_")
        ]
        self.specs, taken = [tool.spec for tool in self._tools], parameters(kind)[0]
        self.takes_row = "row" in taken
        if needed := [name for name, each in taken.items() if each.default is each.empty and name != "row"]:
            raise ConfigError(f"{kind.__name__} needs `{needed[0]}`, but a class of tools is given only `row`.")

    @asynccontextmanager
    async def open(self, row: Row | None) -> AsyncIterator[ToolSession]:
        with _Worker() as worker:
            instance = await worker.run(partial(self._kind, row=deepcopy(row)) if self.takes_row else self._kind)
            yield _Session({tool: getattr(instance, tool.name) for tool in self._tools}, worker, instance)


class _Session:
    def __init__(self, functions: dict[PythonTool, Callable[..., Any]], worker: _Worker, holder: Any = None) -> None:
        self._functions = {tool.name: (tool, function) for tool, function in functions.items()}
        self._worker, self._holder = worker, holder

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        tool, function = self._functions[name]
        bound = partial(function, **tool.checked(arguments))
        try:
            result = await (bound() if tool.is_async else self._worker.run(bound))
            return _valid(result) if isinstance(result, str) else msgspec.json.encode(_as_data(result)).decode()
        except (Exception, SystemExit) as error:
            raise ToolError(_valid(redact(f"{type(error).__name__}: {error}"))) from None

    def state(self) -> dict[str, Any]:
        """The public attributes, as plain data."""
        if self._holder is None:
            return {}
        members = inspect.getmembers(self._holder, lambda value: not callable(value))
        public = {name: value for name, value in members if not name.startswith("_")}
        return dict(_as_data(public))


def _valid(text: str) -> str:
    """A file name that is not UTF-8 holds surrogates, which can be neither sent nor stored."""
    return text.encode(errors="replace").decode()


def _as_data(value: Any) -> Any:
    """JSON's own types alone."""
    match value:
        case str():
            return _valid(value)
        case Mapping():
            return {_as_key(key): _as_data(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset() | range() | deque():
            return list(map(_as_data, value))
    return msgspec.to_builtins(value, enc_hook=_plain, str_keys=True)


def _as_key(key: Any) -> str:
    return _valid(str(key.value if isinstance(key, Enum) else key))


def _plain(value: Any) -> Any:
    """For what JSON has no form for."""
    return list(value) if isinstance(value, (range, deque)) else _valid(str(value))


class _Worker:
    """An episode's thread. Its tools all run there, as a database connection requires, and never block the run.

    A library's pool would not do: it waits at exit for a call that never returns.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None] | None] | None = None

    def __enter__(self) -> _Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self._let_go()

    def _let_go(self) -> None:
        if self._jobs:
            self._jobs.put(None)
        self._jobs = None

    async def run(self, function: Callable[[], Any]) -> Any:
        if self._jobs is None:
            self._jobs = SimpleQueue()
            threading.Thread(target=_work, args=(self._jobs,), daemon=True).start()
        future: Future[Any] = Future()
        self._jobs.put(partial(_settle, future, function))
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            self._let_go()  # the call may never end, so the next gets a new thread
            raise


def _work(jobs: SimpleQueue[Callable[[], None] | None]) -> None:
    while job := jobs.get():
        job()


def _settle(future: Future[Any], function: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except (StopIteration, SystemExit) as error:  # asyncio can pass on neither
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)
