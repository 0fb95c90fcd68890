"""The backend of a local model: a process for each replica.

A process, unlike a thread, can be ended in the middle of a pass, gives all its memory back, and does not
share an interpreter lock with the other GPUs' replicas or with the event loop.
"""

from __future__ import annotations

import asyncio
import itertools
import os
import pickle
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.redaction import log
from ...core.replies import Reply, Request, Timing
from ...core.workers import framed, receive_frame, start_async_worker
from ..engine.faults import Cause, Fault
from .messages import Answer, Ask, Failure, Notice, Ready
from .settings import Settings

# glibc would hand each large tensor back to the system, and fault its pages in again for the next layer.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}
# Idle OpenMP threads spin 300,000 times by default. On shared cores, that starves the thread they are waiting for.
_SHORT_SPIN = {"GOMP_SPINCOUNT": "3000"}


class Replicas:
    def __init__(self, settings: Settings, seed_of: Callable[[int], int | None]) -> None:
        self._settings, self._seed_of = settings, seed_of
        self._all = [_Replica(settings, 0)]
        self._numbers = itertools.count()

    async def start(self) -> int:
        """The first replica fetches the weights and counts the devices. Returns the number of replicas."""
        count = (await self._all[0].start()).replicas
        self._all += [_Replica(self._settings, index) for index in range(1, count)]
        for outcome in await asyncio.gather(*(other.start() for other in self._all[1:]), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        return count

    async def send(self, request: Request, timing: Timing) -> Reply:
        replica = min(self._all, key=lambda replica: len(replica.open))
        return await replica.ask(Ask(next(self._numbers), request, self._seed_of(request.repeat)))

    async def close(self) -> None:
        await asyncio.gather(*(replica.close() for replica in self._all))


class _Replica:
    def __init__(self, settings: Settings, index: int) -> None:
        self.open: dict[int, tuple[Ask, asyncio.Future[Reply | Fault]]] = {}
        self._settings, self._index = settings, index
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._fault: Fault | None = None

    async def start(self) -> Ready:
        ready = await self._load()
        self._listener = asyncio.create_task(self._listen(ready.batch_size))
        return ready

    async def ask(self, ask: Ask) -> Reply:
        if self._fault:
            raise self._fault
        answered: asyncio.Future[Reply | Fault] = asyncio.get_running_loop().create_future()
        self.open[ask.number] = (ask, answered)
        try:
            self._write(ask)
            outcome = await answered
        finally:
            del self.open[ask.number]
        if isinstance(outcome, Fault):
            raise outcome
        return outcome

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.communicate()

    async def _load(self) -> Ready:
        environment = _KEEP_FREED_MEMORY | _SHORT_SPIN | dict(os.environ)
        self._process = await start_async_worker(f"{__package__}.worker", environment)
        for message in ((self._settings, self._index), *(ask for ask, _ in self.open.values())):
            self._write(message)
        if not isinstance(first := await self._read(), Ready):
            raise ConfigError(f"Cannot load {self._settings.path}: {first.message}")
        return first

    async def _listen(self, batch_size: int) -> None:
        while True:
            if isinstance(message := await self._read(), Answer):
                self._settle(message.number, message.outcome)
                continue
            # With no memory left, Linux kills a process instead of failing its allocation.
            if self._process and self._process.returncode == -signal.SIGKILL and batch_size > 1:
                batch_size //= 2
                log.warning("The model's process was killed. Starting it again with batches of %d.", batch_size)
                self._settings = structs.replace(self._settings, batch_size=batch_size)
                try:
                    await self._load()
                    continue
                except ConfigError as error:
                    message = Failure(str(error))
            self._fault = Fault(Cause.FATAL, message.message)
            for number in self.open:
                self._settle(number, self._fault)
            return

    def _settle(self, number: int, outcome: Reply | Fault) -> None:
        if number in self.open and not (answered := self.open[number][1]).done():
            answered.set_result(outcome)

    def _write(self, message: Any) -> None:
        """What a dead process misses is sent again to its successor."""
        assert self._process and self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(framed(message))

    async def _read(self) -> Any:
        assert self._process and self._process.stdout
        pipe = self._process.stdout
        while True:
            try:
                message = pickle.loads(await receive_frame(pipe))
            except asyncio.IncompleteReadError:
                if (status := await self._process.wait()) == -signal.SIGKILL:
                    return Failure("its process was killed, probably for want of memory. Try dtype='bfloat16'.")
                return Failure(f"its process ended with status {status}.")
            if not isinstance(message, Notice):
                return message
            log.warning("%s: %s", self._settings.path, message.message)
