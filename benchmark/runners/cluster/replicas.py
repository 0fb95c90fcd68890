"""A model's backend, spread over Ray actors. Each loads the model once; the engine stays in the driver."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import ray
from ray.exceptions import RayActorError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ...core.redaction import log
from ...core.replies import Reply, Request, Timing
from ...models.base import ReplicatedBackend
from ...models.engine.faults import Cause, Fault
from ...models.entry import ModelEntry
from .shipping import WorkerResult, catching, pack, unpack

_MOST_LOSSES = 3  # of workers, for one sample or at one start: then it is the cause, and not bad luck
_WAITING_NOTICE_SECONDS = 60
_GLANCE_SECONDS = 0.5
_ANY_NUMBER = 200_000  # the driver's gate is the limit


class ModelWorker:
    """The actor."""

    async def open(self, parcel: bytes, threads: int) -> WorkerResult:
        os.environ["OMP_NUM_THREADS"] = str(threads)  # Ray's default is one
        self._open = AsyncExitStack()
        with catching("Loading the model") as outcome:
            model, batch_size = unpack(parcel)
            self._backend = await self._open.enter_async_context(model.connect())
            outcome.value = window = model.concurrency(batch_size)
            # While other workers load or are lost, this one is sent their share too.
            self._room = nullcontext() if model.is_service else asyncio.Semaphore(window or 1)
        return outcome

    async def send(self, request: Request) -> WorkerResult:
        with catching("Inference") as outcome:
            async with self._room:
                outcome.value = await self._backend.send(request, Timing(perf_counter()))
        return outcome


@dataclass(frozen=True)
class Placement:
    workers: int
    gpus: float  # for each
    threads: int
    nodes: list[str]

    def of_worker(self, number: int) -> dict[str, Any]:
        """Workers that reserve nothing would pile up on one node, so each prefers the next."""
        if self.gpus:  # Ray would reserve a core too, which graders may be waiting for
            return {"num_gpus": self.gpus, "num_cpus": 0, "scheduling_strategy": "SPREAD"}
        if not self.nodes:
            return {"scheduling_strategy": "SPREAD"}
        node = self.nodes[number % len(self.nodes)]
        return {"scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=True)}


@dataclass(eq=False)
class _Replica:
    actor: Any
    window: int | None
    lost: asyncio.Event
    in_flight: int = 0


class RayReplicas(ReplicatedBackend):
    def __init__(self, entry: ModelEntry, placement: Placement) -> None:
        self._entry, self._placement = entry, placement
        self._parcel = pack((entry.model, entry.fixed_batch_size), f"The model `{entry.abbr}`")
        self._live: list[_Replica] = []
        self._changed = asyncio.Event()
        self._error: Exception | None = None
        self._last_loss = 0.0
        self._shown: set[str] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, entry: ModelEntry, placement: Placement) -> AsyncIterator[RayReplicas]:
        replicas = cls(entry, placement)
        keepers = [asyncio.create_task(replicas._keep_one(number)) for number in range(placement.workers)]
        try:
            while not (first := await replicas._least_busy(_WAITING_NOTICE_SECONDS)):
                log.info("%s: waiting for a Ray worker to start and load the model.", entry.abbr)
            if not entry.model.is_service:  # a service's limit holds for the whole cluster
                replicas.window = (first.window or 1) * placement.workers
            yield replicas
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    async def _keep_one(self, number: int) -> None:
        """Start a worker, and another whenever it is lost. Ray decides where, and when there is room."""
        placement, failed_starts = self._placement, 0
        actors = ray.remote(max_concurrency=_ANY_NUMBER, **placement.of_worker(number))(ModelWorker)
        while not self._error:
            actor = actors.remote()
            try:
                window = (await actor.open.remote(self._parcel, placement.threads)).result(self._shown)
                self._live.append(replica := _Replica(actor, window, asyncio.Event()))
                self._changed.set()
                failed_starts = 0
                await replica.lost.wait()
                log.warning("%s: a Ray worker was lost. What it had in flight is sent again.", self._entry.abbr)
            except RayActorError as error:
                if (failed_starts := failed_starts + 1) >= _MOST_LOSSES:
                    fix = "Check that every node has this version of ais_bench, and enough memory."
                    self._error = Fault(Cause.FATAL, f"Ray workers keep dying as they start: {error}", fix)
            except Exception as error:
                self._error = error
            finally:
                ray.kill(actor)
        self._changed.set()

    async def _least_busy(self, patience: float) -> _Replica | None:
        deadline = perf_counter() + patience
        while not self._live:
            if self._error:
                raise self._error
            self._changed.clear()
            try:
                await asyncio.wait_for(self._changed.wait(), deadline - perf_counter())
            except asyncio.TimeoutError:
                return None
        return min(self._live, key=lambda replica: replica.in_flight)

    async def send(self, request: Request, timing: Timing) -> Reply:
        for _ in range(_MOST_LOSSES):
            while not (replica := await self._least_busy(_GLANCE_SECONDS)):
                timing.sent = perf_counter()  # the wait for a worker is not the server's silence
                if timing.sent - self._last_loss > self._entry.policy.max_outage:
                    raise Fault(Cause.FATAL, "No Ray worker is left", "Restore the cluster, then add --reuse.")
            replica.in_flight += 1
            call = replica.actor.send.remote(request)
            try:
                return (await call).result(self._shown)  # type: ignore[no-any-return]
            except asyncio.CancelledError:
                ray.cancel(call)
                raise
            except (RayActorError, ray.exceptions.OutOfMemoryError):
                if not replica.lost.is_set():
                    self._live.remove(replica)
                    self._last_loss = perf_counter()
                    replica.lost.set()
            finally:
                replica.in_flight -= 1
        raise Fault(Cause.TRANSIENT, "Ray workers keep dying on this sample", "Check their memory and Ray's logs.")
