"""Sends objects to workers that lack the user's files, and brings warnings and errors back free of keys."""

from __future__ import annotations

import logging
import pickle
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from ray import cloudpickle

from ...config.user_modules import user_modules
from ...core.errors import BenchError, ConfigError, RunError, user_location
from ...core.redaction import known_secrets, log, remember
from ...models.engine.faults import Fault


def pack(value: Any, what: str) -> bytes:
    """Classes and functions from config files, and from the modules beside them, travel as code."""
    modules = list(user_modules())
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps((known_secrets(), value)))
    except (TypeError, pickle.PicklingError) as error:
        fix = "Create locks, sockets and open files when they are first used, not in its constructor."
        raise ConfigError(f"{what} cannot be sent to a Ray worker: {error}. {fix}") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def unpack(parcel: bytes) -> Any:
    try:
        secrets, value = pickle.loads(parcel)
    except ImportError as error:
        raise RunError(f"A Ray worker lacks a package ({error}). Install the same ones on every node.") from None
    remember(secrets)
    log.addHandler(held_warnings)
    return value


class WorkerResult(Struct):
    """A worker's errors are returned, since Ray would log one that is raised."""

    value: Any = None
    error: Exception | None = None
    warnings: tuple[str, ...] = ()

    def result(self, shown: set[str]) -> Any:
        """`shown` has the warnings that other workers have given already."""
        for warning in self.warnings:
            if warning not in shown:
                shown.add(warning)
                log.warning("%s", warning)
        if self.error:
            raise self.error
        return self.value


class _Warnings(logging.Handler):
    """Holds a worker's warnings until its next outcome takes them along."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._held: deque[str] = deque()

    def emit(self, record: logging.LogRecord) -> None:
        self._held.append(record.getMessage())

    def take(self) -> tuple[str, ...]:
        return tuple(self._held.popleft() for _ in range(len(self._held)))


held_warnings = _Warnings()


@contextmanager
def catching(doing: str) -> Iterator[WorkerResult]:
    outcome = WorkerResult()
    try:
        yield outcome
    except (Fault, BenchError) as error:
        outcome.error = error
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        where = user_location(error) or f"{last.filename}, line {last.lineno}"
        outcome.error = RunError(f"{doing} failed on a Ray worker, at {where}: {type(error).__name__}: {error}")
    outcome.warnings = held_warnings.take()
