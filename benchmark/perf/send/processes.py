"""The workers of a load on this machine: this process alone, or several of their own."""

from __future__ import annotations

import asyncio
import gc
import io
import pickle
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import uvloop

from ...compat.install import install
from ...config.execute import execute_config
from ...config.user_modules import MODULE_PREFIX
from ...core.errors import BenchError, RunError
from ...core.redaction import known_secrets, remember
from ...core.workers import framed, parent_pipes, receive_frame, start_async_worker
from ...models.engine.faults import Fault
from .shard import ForwardingWorker, LoadWorker
from .worker import ShardWorker

_ONE_PROCESS = "With --load-workers 1 the load runs in this process."


@asynccontextmanager
async def local_workers(count: int) -> AsyncIterator[Sequence[LoadWorker]]:
    async with AsyncExitStack() as processes:
        yield [ShardWorker()] if count == 1 else [await processes.enter_async_context(_spawn()) for _ in range(count)]


@asynccontextmanager
async def _spawn() -> AsyncIterator[LoadWorker]:
    process = await start_async_worker(__name__)
    assert process.stdin and process.stdout
    try:
        yield _Remote(process.stdout, process.stdin)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


class _Remote(ForwardingWorker):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._turn = reader, writer, asyncio.Lock()
        configs = {name: each.__file__ for name, each in sys.modules.items() if name.startswith(MODULE_PREFIX)}
        writer.write(framed((configs, known_secrets())))

    async def _exchange(self, message: tuple[Any, ...]) -> Any:
        async with self._turn:
            try:
                self._writer.write(framed(message))
                return pickle.loads(await receive_frame(self._reader))
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                return RunError(f"The model or the inferencer cannot be sent to a worker: {error}. {_ONE_PROCESS}")
            except (asyncio.IncompleteReadError, OSError, RuntimeError):
                return RunError(f"A load worker ended unexpectedly. {_ONE_PROCESS}")

    async def _call(self, method: str, *arguments: Any) -> Any:
        # Shielded, or after an interruption the next call would read this one's answer.
        answer = await asyncio.shield(self._exchange((method, *arguments)))
        if isinstance(answer, Exception):
            raise answer
        return answer


class _Unpickler(pickle.Unpickler):
    """A class that a config file defines is found by executing that file again."""

    def __init__(self, data: bytes, configs: dict[str, str]) -> None:
        super().__init__(io.BytesIO(data))
        self._configs = configs

    def find_class(self, module: str, name: str) -> Any:
        if module in self._configs and module not in sys.modules:
            execute_config(Path(self._configs[module]))
        folders = [str(Path(file).parent) for file in self._configs.values()]
        sys.path += [folder for folder in dict.fromkeys(folders) if folder not in sys.path]
        return super().find_class(module, name)


def serve() -> None:
    """A worker process. It ends when the driver does."""
    install()
    gc.set_threshold(50_000, 20, 100)
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        uvloop.run(_serve())


async def _serve() -> None:
    (requests, answers), loop, reader = parent_pipes(), asyncio.get_running_loop(), asyncio.StreamReader(2**22)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), requests)
    writer, _ = await loop.connect_write_pipe(asyncio.Protocol, answers)
    worker, (configs, secrets) = ShardWorker(), pickle.loads(await receive_frame(reader))
    remember(secrets)
    try:
        while True:
            method, *arguments = _Unpickler(await receive_frame(reader), configs).load()
            try:
                writer.write(framed(await getattr(worker, method)(*arguments)))
            except (BenchError, Fault) as error:
                writer.write(framed(error))
            if method == "prepare":
                gc.freeze()
    finally:
        await worker.stop()
