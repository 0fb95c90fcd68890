"""Inference: one queue for each model, across all its datasets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from itertools import chain
from time import perf_counter

import msgspec

from ..core.errors import RunError, user_code
from ..core.redaction import without_keys
from ..core.registry import TASKS
from ..models.base import Backend
from ..models.engine.answerer import Answerer
from ..models.engine.budget import Budget
from ..models.engine.client import Activity, Client
from ..models.engine.faults import Fault
from ..models.engine.lanes import work_through
from ..models.engine.tokens_in_flight import TokensInFlight
from ..models.entry import ModelEntry
from ..store.folder import jsonable, replacing
from .job import Job, Sample
from .timetable import Timetable

Connect = Callable[[ModelEntry], AbstractAsyncContextManager[Backend]]
Admits = Callable[[Sample], Awaitable[bool]]  # waits for a sample's turn; False where it is no longer wanted


@TASKS.register_module(["OpenICLInferTask", "OpenICLApiInferTask"])
@dataclass(frozen=True)
class OpenICLInferTask:
    """Some rows of some datasets, for one model. It is a unit of planning, not a process."""

    model: ModelEntry
    shards: list[tuple[Job, range]]

    @property
    def size(self) -> int:
        return sum(len(job.within(ids)) * job.repeats for job, ids in self.shards)

    def samples(self) -> Iterator[Sample]:
        return chain.from_iterable(job.missing(job.within(ids)) for job, ids in self.shards)


OpenICLApiInferTask = OpenICLInferTask


def explain(model: ModelEntry, fault: Fault) -> str:
    """The address tried, the server's words and the fix."""
    return f"{model.abbr}: {model.model.address}: {fault.message.rstrip('.')}. {fault.fix}".strip()


async def serve_queue(
    model: ModelEntry,
    batches: AsyncIterator[Iterable[Sample]],
    connect: Connect,
    activity: Activity,
    warmups: int = 0,
    timetable: Timetable | None = None,
    answerer: Answerer | None = None,
    budget: Budget | None = None,
    spare_lanes: int = 0,
    admits: Admits | None = None,
) -> str | None:
    """Ask every sample, and store the answers. Returns what went wrong, if any sample is left."""
    failed: list[tuple[Sample, Fault]] = []
    activity.started = perf_counter()
    try:
        async with connect(model) as backend:
            client = Client(model, backend, activity, paced=not timetable, answerer=answerer, budget=budget)
            in_flight = TokensInFlight(model)

            async def ask(sample: Sample) -> None:
                if admits and not await admits(sample):
                    return
                if timetable:
                    await timetable.wait(sample)
                if sample.job.bulky:
                    await sample.job.ask_bulky(client.ask, sample.id, sample.repeat, in_flight)
                else:
                    await sample.job.ask(client.ask, sample.id, sample.repeat)
                activity.done += 1

            async for samples in batches:
                with user_code(f"Inference with {model.abbr}", RunError):
                    if warmups:
                        samples, warmups = await _warmed(client, iter(samples), warmups), 0
                    failed += await work_through(client, samples, ask, spare_lanes)
                if client.stopped_by:
                    break
    except Fault as fault:  # the backend could not be opened
        return explain(model, fault)
    finally:
        activity.ended, activity.in_flight, activity.stalled = perf_counter(), 0, 0
    _write_failures(failed)
    unfinished = failed or activity.reused + activity.done < activity.total or (answerer and answerer.changed)
    if client.stopped_by and unfinished:
        return explain(model, client.stopped_by)
    return explain(model, failed[-1][1]) if failed else None


async def _warmed(client: Client, samples: Iterator[Sample], count: int) -> Iterable[Sample]:
    """The samples, once the first has been sent `count` times unrecorded."""
    first = next(samples, None)
    asked = first.job.question(first.id, first.repeat) if first else None
    if not first or not asked:
        return samples

    async def warm(_: int) -> None:
        with suppress(Fault):
            await client.ask(asked[0].request())

    await work_through(client, range(count), warm)
    return chain([first], samples)


async def at_once(samples: Iterable[Sample]) -> AsyncIterator[Iterable[Sample]]:
    yield samples


def _write_failures(failed: list[tuple[Sample, Fault]]) -> None:
    by_job = defaultdict(list)
    for sample, fault in failed:
        asked = sample.job.question(sample.id, sample.repeat)
        line = {"data_abbr": sample.job.abbr, "id": sample.id, "repeat": sample.repeat}
        shown = asked and sample.job.blobs.keep(asked[0].prompt, asked[0].origin_prompt())[0]
        if fault.reply:
            line |= {"prediction": fault.reply.text, "reasoning": fault.reply.reasoning}
        by_job[sample.job].append(line | {"input": shown, "error_info": fault.message})
    for job, lines in by_job.items():
        with replacing(job.answers.failed_path) as file:
            file.write(without_keys(msgspec.json.Encoder(enc_hook=jsonable).encode_lines(lines)))
