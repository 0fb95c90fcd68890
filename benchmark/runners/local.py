"""Runs everything in this process."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any

from ..config.options import Options
from ..core.grades import Grade, Row
from ..core.registry import RUNNERS
from ..models.base import Backend
from ..models.entry import ModelEntry
from ..openicl.icl_evaluator import SampleEvaluator


@RUNNERS.register_module(["LocalRunner", "LocalAPIRunner"])
class LocalRunner:
    """Inside `started`, the run calls `connect`, `prepare` and `grade` as it needs them.

    The engine and the run folder always stay in the driver, so another runner replaces only these.
    """

    def __init__(
        self,
        max_num_workers: int | None = None,
        task: Any = None,
        max_workers_per_gpu: int = 1,
        concurrent_users: int | None = None,
        debug: bool = False,
    ) -> None:
        self.max_num_workers, self.max_workers_per_gpu = max_num_workers, max_workers_per_gpu

    @contextmanager
    def started(self, tasks: Mapping[str, int]) -> Iterator[None]:
        """`tasks` has the number of tasks of each model whose work was cut for several workers."""
        yield

    @property
    def graders(self) -> int:
        """How many calls of `grade` may be under way at once."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.max_num_workers or cores or 1

    def connect(self, model: ModelEntry) -> AbstractAsyncContextManager[Backend]:
        return model.model.connect()

    def prepare(self, evaluator: SampleEvaluator, options: Options) -> None:
        evaluator.prepare(options)

    def grade(self, evaluator: SampleEvaluator, answer: Any, reference: Any, row: Row) -> Grade:
        """For a slow evaluator this is called from several threads."""
        return evaluator.grade(answer, reference, row)
