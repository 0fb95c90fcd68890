"""Runs one load on its workers, with one clock and one schedule."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter

from msgspec import structs

from .shard import Batch, Item, LoadWorker, Shard

Take = Callable[[list[Batch]], Awaitable[None]]
_COLLECT_SECONDS = 0.05
_CLOCK_READINGS = 7
_HEAD_START_SECONDS = 0.05


def split(whole: Shard, count: int) -> list[Shard]:
    """Lanes and items are dealt in turn, so each part has an even sample of the schedule."""
    lanes = len(whole.lanes)
    dealt: list[list[Item]] = [[] for _ in range(min(count, lanes))]
    for position, item in enumerate(whole.items):
        dealt[position % lanes % len(dealt)].append(item)
    shards = [structs.replace(whole, items=own, lanes=whole.lanes[i :: len(dealt)]) for i, own in enumerate(dealt)]
    if whole.until is not None and len(whole.items) < lanes:  # too few to deal: each takes whole laps
        return [structs.replace(shard, items=whole.items, laps=(i, len(shards))) for i, shard in enumerate(shards)]
    return [shard for shard in shards if shard.items]


async def clock_offset(worker: LoadWorker) -> tuple[float, float]:
    """The quickest round trip to a worker, and how far its clock is ahead of ours by that reading."""
    readings = []
    for _ in range(_CLOCK_READINGS):
        asked, theirs, answered = perf_counter(), await worker.clock(), perf_counter()
        readings.append((answered - asked, theirs - (asked + answered) / 2))
    return min(readings)


async def drive(shards: Sequence[Shard], pool: Sequence[LoadWorker], take: Take) -> None:
    """`take` gets a batch from each worker, many times a second, and once more at the end, however that comes."""
    workers = pool[: len(shards)]
    try:
        await asyncio.gather(*(worker.prepare(shard) for worker, shard in zip(workers, shards, strict=True)))
        gc.freeze()  # a search for cycles among the prompts would stall the clock
        clocks = [await clock_offset(worker) for worker in workers]
        at = perf_counter() + _HEAD_START_SECONDS + 2 * max(round_trip for round_trip, _ in clocks)
        await asyncio.gather(*(worker.start(at + offset) for worker, (_, offset) in zip(workers, clocks, strict=True)))
        while not (await _whole_step(asyncio.ensure_future(_collect(workers, take)))):
            await asyncio.sleep(_COLLECT_SECONDS)
    finally:
        gc.unfreeze()
        last = await asyncio.gather(*(worker.stop() for worker in workers), return_exceptions=True)
        await take([batch for batch in last if isinstance(batch, Batch)])


async def _collect(workers: Sequence[LoadWorker], take: Take) -> bool:
    """Whether the load is over."""
    batches = await asyncio.gather(*(worker.collect() for worker in workers))
    await take(batches)
    return all(batch.done for batch in batches) or any(batch.stopped for batch in batches)


async def _whole_step(step: asyncio.Future[bool]) -> bool:
    """An interruption waits for it, since its records are nowhere else."""
    try:
        return await asyncio.shield(step)
    finally:
        await asyncio.wait([step])
