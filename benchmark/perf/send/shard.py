"""What passes between a load's driver and its workers. All of it can be pickled."""

from __future__ import annotations

from typing import Any, Protocol, cast

from msgspec import Struct

from ...core.messages import Prompt
from ...core.replies import Question, Reply, Transcript
from ...models.entry import ModelEntry
from ...openicl.icl_inferencer import BaseInferencer


class Item(Struct, frozen=True, gc=False):
    """A sample to ask. A conversation is one item, and several requests."""

    job: int  # its position among the load's datasets
    question: Question
    repeat: int = 0
    due: float | None = None  # seconds from the start; None: as soon as a lane is free
    lap: int = 0  # how often the load has been through the data before
    prefix_end: int | None = None  # for a generated prompt: the character at which its shared prefix ends


class Shard(Struct, frozen=True):
    """One worker's part of a load."""

    model: ModelEntry  # built and discovered, so it has the driver's key and address
    inferencers: list[BaseInferencer]  # for each job
    items: list[Item]  # in the order of sending
    lanes: list[float]  # when each of its lanes opens; a lane holds one item at a time
    until: float | None = None  # when given, the items are cycled, and none starts after this
    laps: tuple[int, int] = (0, 1)  # for cycling: its first lap and the step, where workers hold the same items
    scored: frozenset[int] = frozenset()  # the jobs whose transcripts are to come back


class Record(Struct, gc=False):
    """One request. Its times are seconds from the start, with the meanings of `perf.store.Measured`."""

    job: int
    id: int
    repeat: int
    lap: int
    turn: int
    prompt: Prompt
    max_out_len: int | None
    start: float
    ready: float
    sent: float
    points: bytes  # packed doubles: `start`, the arrival of each chunk, and the end
    reply: Reply | None = None
    cause: str | None = None
    error: str | None = None
    last: bool = False  # of its item
    answer: tuple[Transcript, float] | None = None  # with the last request of a scored item; and its seconds


class Batch(Struct):
    """What has happened since the last batch."""

    records: list[Record]
    in_flight: int
    done: bool
    stopped: str | None  # why the worker gave up
    cpu: float  # its share of one core so far
    delay: float  # its event loop's mean lateness so far, in seconds


class LoadWorker(Protocol):
    """A runner supplies these. `ShardWorker` does the work, and `ForwardingWorker` reaches one elsewhere."""

    async def prepare(self, shard: Shard) -> None:
        """Open the model's backend. May raise `Fault` or `BenchError`."""

    async def clock(self) -> float:
        """The time on its own clock."""

    async def start(self, at: float) -> None:
        """Begin at this time on its own clock. Returns at once."""

    async def collect(self) -> Batch:
        """Returns at once. The driver calls it until a batch is `done`."""

    async def stop(self) -> Batch:
        """Abandon the requests under way and close the backend. Returns the last batch."""


class ForwardingWorker:
    """A `LoadWorker` that has a `ShardWorker` elsewhere do the work."""

    async def _call(self, method: str, *arguments: Any) -> Any:
        raise NotImplementedError

    async def prepare(self, shard: Shard) -> None:
        await self._call("prepare", shard)

    async def clock(self) -> float:
        return float(await self._call("clock"))

    async def start(self, at: float) -> None:
        await self._call("start", at)

    async def collect(self) -> Batch:
        return cast(Batch, await self._call("collect"))

    async def stop(self) -> Batch:
        return cast(Batch, await self._call("stop"))
