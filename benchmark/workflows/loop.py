"""Runs a coroutine to its end from ordinary code, also in a notebook, whose own loop is running."""

from __future__ import annotations

import asyncio
import signal
import threading
from collections.abc import Awaitable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import uvloop

Value = TypeVar("Value")
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_to_end(coroutine: Coroutine[Any, Any, Value]) -> Value:
    """Ctrl-C and SIGTERM cancel it between two steps, and then raise KeyboardInterrupt."""
    loop = uvloop.new_event_loop()
    task = loop.create_task(coroutine)

    def drive() -> Value:
        try:
            return loop.run_until_complete(task)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    def cancel(*_: object) -> None:
        with suppress(RuntimeError):  # it has just ended
            loop.call_soon_threadsafe(task.cancel)

    in_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, cancel) for number in _SIGNALS if in_main_thread}
    try:
        if not _loop_is_running():
            return drive()
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(drive).result()
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


async def together(awaitables: Iterable[Awaitable[Value]]) -> list[Value]:
    """Like `gather`, but an error ends the others before it is raised."""
    tasks = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def beside(work: Awaitable[Value], helper: Coroutine[Any, Any, None]) -> Value:
    """Runs `helper` for as long as the work lasts. An error in either ends both."""
    helping = asyncio.ensure_future(helper)

    async def helped() -> None:
        await asyncio.wait([helping])
        if not helping.cancelled():
            helping.result()

    working = asyncio.ensure_future(work)
    working.add_done_callback(lambda _: helping.cancel())
    await together([working, helped()])
    return working.result()
