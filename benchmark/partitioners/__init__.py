"""Partitioners cut a model's jobs into tasks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ..core.registry import PARTITIONERS
from ..tasks import OpenICLInferTask
from ..tasks.job import Job

Shards = list[tuple[Job, range]]


class BasePartitioner:
    def __init__(self, out_dir: str | None = None, keep_keys: Sequence[str] | None = None) -> None:
        """Both keys are AISBench's, and have no effect."""

    def tasks(self, jobs: Sequence[Job], kind: type[OpenICLInferTask]) -> list[OpenICLInferTask]:
        """`jobs` all belong to one model."""
        return [kind(jobs[0].model, shards) for shards in self.partition(jobs)]

    def partition(self, jobs: Sequence[Job]) -> Iterator[Shards]:
        raise NotImplementedError


@PARTITIONERS.register_module()
class NaivePartitioner(BasePartitioner):
    """`n` whole datasets in each task."""

    def __init__(self, n: int = 1, **keys: str) -> None:
        super().__init__(**keys)
        self.n = max(1, n)

    def partition(self, jobs: Sequence[Job]) -> Iterator[Shards]:
        for first in range(0, len(jobs), self.n):
            yield [(job, range(job.size)) for job in jobs[first : first + self.n]]


@PARTITIONERS.register_module()
class SizePartitioner(BasePartitioner):
    """Tasks of equal cost, where a generated sample costs `gen_task_coef`."""

    def __init__(self, max_task_size: int = 40_000, gen_task_coef: int = 20, **keys: str) -> None:
        super().__init__(**keys)
        self.samples_per_task = max(1, max_task_size // max(1, gen_task_coef))

    def partition(self, jobs: Sequence[Job]) -> Iterator[Shards]:
        return _packed(jobs, self.samples_per_task)


@PARTITIONERS.register_module()
class NumWorkerPartitioner(BasePartitioner):
    """`num_worker` tasks of equal size, but none under `min_task_size` samples."""

    def __init__(self, num_worker: int = 8, num_split: int | None = None, min_task_size: int = 16, **keys: str) -> None:
        super().__init__(**keys)
        self.count, self.min_task_size = max(1, num_split or num_worker), min_task_size

    def partition(self, jobs: Sequence[Job]) -> Iterator[Shards]:
        samples = sum(job.size * job.repeats for job in jobs)
        return _packed(jobs, max(1, self.min_task_size, math.ceil(samples / self.count)))


def _packed(jobs: Sequence[Job], samples_per_task: int) -> Iterator[Shards]:
    shards: Shards = []
    room = samples_per_task
    for job in jobs:
        ids = range(job.size)
        while ids:
            taken = ids[: math.ceil(room / job.repeats)]
            shards.append((job, taken))
            ids, room = ids[len(taken) :], room - len(taken) * job.repeats
            if room <= 0:
                yield shards
                shards, room = [], samples_per_task
    if shards:
        yield shards
