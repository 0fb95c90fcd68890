"""Sends one share of a load on its schedule, and times each request. Nothing is retried."""

from __future__ import annotations

import asyncio
import itertools
import struct
from array import array
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, suppress
from time import perf_counter, process_time

import numpy as np
from msgspec import structs

from ...core.errors import RunError, user_code
from ...core.messages import Prompt, Text
from ...core.replies import Question, Reply, Request, Timing
from ...models.engine.client import with_reasoning_apart
from ...models.engine.faults import REJECTIONS, Cause, Fault, Unusable
from ...models.engine.flights import Flights
from ...tasks.infer import explain
from .shard import Batch, Item, Record, Shard

HOPELESS = (Cause.UNREACHABLE, Cause.FATAL, Cause.NO_ROOM, Cause.NOT_FOUND, Cause.FORBIDDEN)
_HEARTBEAT_SECONDS, _BEATS_A_ROUND = 0.02, 10
_HOPELESS_IN_A_ROW, _HOPELESS_SECONDS = 20, 10


class ShardWorker:
    """Implements `LoadWorker` on the running event loop, for one load."""

    def __init__(self) -> None:
        self._resources = AsyncExitStack()
        self._sending: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._records: list[Record] = []
        self._free: asyncio.Queue[float] = asyncio.Queue()  # since when each idle lane has been idle
        self._error: BaseException | None = None
        self._stopped: str | None = None
        self._hopeless = self._beats = 0
        self._lateness = self._cpu = 0.0

    async def prepare(self, shard: Shard) -> None:
        self._shard, self._entry = shard, shard.model
        backend = await self._resources.enter_async_context(self._entry.model.connect())
        self._flights = Flights(backend, self._entry.policy)

    async def clock(self) -> float:
        return perf_counter()

    async def start(self, at: float) -> None:
        self._origin = at
        self._sending = asyncio.create_task(self._run())
        self._sending.add_done_callback(self._ended)

    async def collect(self) -> Batch:
        if self._error:
            with user_code(f"The load on {self._entry.abbr}", RunError):
                raise self._error
        return self._batch()

    async def stop(self) -> Batch:
        if self._sending:
            self._sending.cancel()
            await asyncio.wait([self._sending])
        await self._resources.aclose()
        return self._batch()

    def _batch(self) -> Batch:
        records, self._records = self._records, []
        done, delay = not self._sending or self._sending.done(), self._lateness / (self._beats or 1)
        return Batch(records, 0 if done else len(self._flights), done, self._stopped, self._cpu, max(0.0, delay))

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._error = self._error or (None if task.cancelled() else task.exception())

    async def _run(self) -> None:
        await _sleep_until(self._origin)
        helpers = [asyncio.create_task(helper()) for helper in (self._open_lanes, self._supervise)]
        try:
            await self._dispatch()
            if self._tasks:
                await asyncio.wait(self._tasks)
        finally:
            for task in (tasks := [*helpers, *self._tasks]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _open_lanes(self) -> None:
        for opens in self._shard.lanes:
            await _sleep_until(self._origin + min(opens, self._shard.until or opens))
            self._free.put_nowait(self._origin + opens)

    def _items(self) -> Iterator[Item]:
        if self._shard.until is None:
            return iter(self._shard.items)
        laps = itertools.count(*self._shard.laps)
        return (structs.replace(item, lap=lap) for lap in laps for item in self._shard.items)

    async def _dispatch(self) -> None:
        """Starts few requests in each turn of the loop, so that none is timed while it waits for the others."""
        until, allowance = self._shard.until, 1
        for item in self._items():
            if item.due is not None:
                await _sleep_until(self._origin + item.due)
            ready = max(await self._free.get(), self._origin + (item.due or 0))
            if until is not None and perf_counter() - self._origin >= until:
                return
            task = asyncio.create_task(self._ask(item, ready))
            task.add_done_callback(self._ended)
            self._tasks.add(task)
            if item.due is None and not (allowance := allowance - 1):
                paused = perf_counter()
                await asyncio.sleep(0)
                allowance = 2 + int((perf_counter() - paused) * 1000)  # a busy loop must still keep up

    async def _ask(self, item: Item, ready: float) -> None:
        turns: list[Record] = []

        async def send(request: Request) -> Reply:
            if turns:
                self._records.append(turns[-1])
            times = array("d")
            timing = Timing(perf_counter(), ticks=times)
            sent = timing.sent - self._origin
            start = sent if turns or item.due is None else item.due
            record = Record(
                *(item.job, item.question.id, item.repeat, item.lap, len(turns), request.prompt, request.max_out_len),
                start=start,
                ready=sent if turns else ready - self._origin,
                sent=sent,
                points=b"",
            )
            try:
                reply = await self._attempt(request, timing)
                times.append(perf_counter())
                record.reply, record.cause, record.error = with_reasoning_apart(reply), reply.rejected, reply.error
            except Fault as fault:
                times.append(perf_counter())
                record.cause, record.error = fault.cause.value, fault.message
                if fault.cause in REJECTIONS:
                    record.reply = Reply(rejected=fault.cause.value, error=fault.message)
                self._weigh(fault)
            record.points = struct.pack("d", start) + (np.frombuffer(times) - self._origin).tobytes()
            turns.append(record)
            if not record.reply:
                raise _Failed
            return record.reply

        with suppress(_Failed):
            transcript = await self._shard.inferencers[item.job].answer(send, _renewed(item), item.repeat)
            if turns and item.job in self._shard.scored:
                turns[-1].answer = transcript, perf_counter() - self._origin - turns[0].sent
        if turns:
            turns[-1].last = True
            self._records.append(turns[-1])
        self._free.put_nowait(perf_counter())

    async def _attempt(self, request: Request, timing: Timing) -> Reply:
        if request.stop:  # with them, a backend may ask twice; the inferencer still cuts the answer
            request = structs.replace(request, stop=())
        reply = await self._flights.send(request, timing)
        self._hopeless = 0
        # Hidden reasoning, or end tokens under `ignore_eos`, can fill the limit without any text.
        filled = reply.finish_reason == "length" and reply.usage.output_tokens
        if not (
            reply.prediction
            or reply.reasoning
            or reply.message.tool_calls
            or reply.likelihoods
            or filled
            or reply.rejected
            or timing.ticks
        ):
            raise Unusable("The reply held no token", "Check the server's log.")
        return reply

    def _weigh(self, fault: Fault) -> None:
        """Give up on a server that is gone or refuses the key. Overload is what a load test is there to see."""
        self._hopeless = self._hopeless + 1 if fault.cause in HOPELESS else 0
        if self._hopeless < _HOPELESS_IN_A_ROW or not self._sending:
            return
        if perf_counter() - self._flights.last_sign_of_life > _HOPELESS_SECONDS:
            self._stopped = explain(self._entry, fault)
            self._sending.cancel()

    async def _supervise(self) -> None:
        """Ends hung requests, and measures how well this process keeps up."""
        began, cpu_then = perf_counter(), process_time()
        while True:
            for _ in range(_BEATS_A_ROUND):
                expected = perf_counter() + _HEARTBEAT_SECONDS
                await asyncio.sleep(_HEARTBEAT_SECONDS)
                now = perf_counter()
                self._lateness, self._beats = self._lateness + now - expected, self._beats + 1
                self._cpu = (process_time() - cpu_then) / (now - began)
            self._flights.end_hung(now)


class _Failed(Exception):
    """Ends a conversation at its failed turn."""


async def _sleep_until(moment: float) -> None:
    while (left := moment - perf_counter()) > 0:  # timers count whole milliseconds, and may end early
        await asyncio.sleep(max(left, 0.001))


def with_text(prompt: Prompt, position: int, change: Callable[[str], str]) -> Prompt:
    """The prompt with its text, or that of one message, changed."""
    if isinstance(prompt, str):
        return change(prompt)
    messages = list(prompt)
    if isinstance(content := messages[position].content, str):
        messages[position] = structs.replace(messages[position], content=change(content))
    elif content and isinstance(content[0], Text):
        messages[position] = structs.replace(messages[position], content=(Text(change(content[0].text)), *content[1:]))
    return messages


def _renewed(item: Item) -> Question:
    """On later laps the words after a generated prompt's prefix are rotated: the same length, but not in a cache."""
    if not item.lap or (start := item.prefix_end) is None:
        return item.question

    def rotated(text: str) -> str:
        *moved, rest = text[start:].split(" ", item.lap % (text.count(" ", start) + 1))
        return text[:start] + " ".join([rest, *moved])

    return structs.replace(item.question, prompt=with_text(item.question.prompt, -1, rotated))
