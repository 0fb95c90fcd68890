"""The workers of a load test, as Ray actors. The driver reads each one's clock, so the hosts' need not agree."""

from __future__ import annotations

import gc
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import ray
from ray.exceptions import RayActorError

from ...core.errors import RunError
from ...runners.cluster.replicas import Placement
from ...runners.cluster.shipping import WorkerResult, catching, pack, unpack
from .shard import ForwardingWorker, LoadWorker, Shard
from .worker import ShardWorker


class LoadActor:
    def __init__(self) -> None:
        self._worker = ShardWorker()

    async def call(self, method: str, *arguments: Any) -> WorkerResult:
        with catching("The load") as outcome:
            if method == "prepare":
                arguments = (unpack(*arguments),)
                gc.freeze()  # a search for cycles among the prompts would stall the clock
            outcome.value = await getattr(self._worker, method)(*arguments)
        return outcome


class _Remote(ForwardingWorker):
    def __init__(self, actor: Any, shown: set[str]) -> None:
        self._actor, self._shown = actor, shown

    async def _call(self, method: str, *arguments: Any) -> Any:
        try:
            return (await self._actor.call.remote(method, *arguments)).result(self._shown)
        except RayActorError:
            raise RunError("A Ray worker was lost, so the load was not the one asked for. Run it again.") from None

    async def prepare(self, shard: Shard) -> None:
        await self._call("prepare", pack(shard, "The load"))


@asynccontextmanager
async def remote_workers(count: int, nodes: list[str]) -> AsyncIterator[Sequence[LoadWorker]]:
    placement = Placement(count, 0, 1, nodes)
    actors = [ray.remote(**placement.of_worker(number))(LoadActor).remote() for number in range(placement.workers)]
    shown: set[str] = set()
    try:
        yield [_Remote(actor, shown) for actor in actors]
    finally:
        for actor in actors:
            ray.kill(actor)
