"""Keeps a client busy with a queue of work, and returns to what failed."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Generic, TypeVar

from .client import Client, worth_another_pass
from .faults import Fault, Stopped

Item = TypeVar("Item")
_TICK_SECONDS = 0.1
_FILL_SECONDS = 0.01
_FRUITLESS_ATTEMPTS = 8  # in passes with no progress; at 20% errors, 1 sample in 10^7 fails them all


async def work_through(
    client: Client, items: Iterable[Item], handle: Callable[[Item], Awaitable[None]], spare: int = 0
) -> list[tuple[Item, Fault]]:
    """Handle every item, unless the client stops. Returns the items that failed for good.

    Up to `spare` further items are begun while others wait for something else than the client, such as a tool.
    """
    failed = await _Pass(client, iter(items), handle).run(spare)
    client.retrying, fruitless = True, 0
    while not client.stopped_by and fruitless < math.ceil(_FRUITLESS_ATTEMPTS / client.attempts):
        if not (again := [item for item, fault in failed if worth_another_pass(fault)]):
            break
        await asyncio.sleep(0.25 * 2 ** min(fruitless, 2))
        client.activity.failed -= len(again)
        failed_again = await _Pass(client, iter(again), handle).run(spare)
        fruitless = fruitless + 1 if len(failed_again) == len(again) else 0
        failed = [(item, fault) for item, fault in failed if not worth_another_pass(fault)] + failed_again
    client.retrying = False
    return failed


class _Pass(Generic[Item]):
    """As many lanes as the gate admits; each takes its next item the moment it is free."""

    def __init__(self, client: Client, items: Iterator[Item], handle: Callable[[Item], Awaitable[None]]) -> None:
        self.client, self.items, self.handle = client, items, handle
        self.failed: list[tuple[Item, Fault]] = []
        self.lanes: set[asyncio.Task[None]] = set()
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self, spare: int) -> list[tuple[Item, Fault]]:
        self.spare = spare
        filler = asyncio.create_task(self._fill(spare))
        try:
            self._add_lanes()
            while self.lanes and not self.finished.done():
                await asyncio.wait([self.finished], timeout=_TICK_SECONDS)
                if self.client.stopped_by and self.client.awaits_nothing():
                    break
                self.client.supervise()
                self._add_lanes()
            if self.finished.done():
                self.finished.result()
        finally:
            self.finished.cancel()
            filler.cancel()
            for lane in self.lanes:
                lane.cancel()
            await asyncio.gather(*self.lanes, return_exceptions=True)
        return self.failed

    async def _fill(self, spare: int) -> None:
        while spare:
            await asyncio.sleep(_FILL_SECONDS)
            self._add_lanes(min(spare, len(self.lanes) - self.client.asking))

    def _add_lanes(self, extra: int = 0) -> None:
        while len(self.lanes) < self.client.gate.limit + extra and not (self.client.stopped_by or self.finished.done()):
            if (item := next(self.items, None)) is None:
                return
            lane = asyncio.create_task(self._lane(item))
            lane.add_done_callback(self._lane_ended)
            self.lanes.add(lane)

    async def _lane(self, item: Item | None) -> None:
        while item is not None:
            try:
                await self.handle(item)
            except Fault as fault:
                self.failed.append((item, fault.with_traceback(None)))
                self.client.activity.failed += 1
            except Stopped:
                return
            if len(self.lanes) < self.client.gate.limit:
                self._add_lanes()
            elif len(self.lanes) > self.client.gate.limit + self.spare:
                # The limit has fallen. With one more item, this lane could keep another's waiting until the very end.
                self.lanes.discard(asyncio.current_task())
                return
            item = next(self.items, None)

    def _lane_ended(self, lane: asyncio.Task[None]) -> None:
        self.lanes.discard(lane)
        error = None if lane.cancelled() else lane.exception()
        if not self.finished.done():
            if error:
                self.finished.set_exception(error)
            elif not self.lanes:
                self.finished.set_result(None)
