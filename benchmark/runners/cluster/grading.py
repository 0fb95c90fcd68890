"""Slow grading as Ray tasks, which Ray places, and runs again when their node is lost."""

from __future__ import annotations

import atexit
import functools
import threading
from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import perf_counter
from typing import Any

import ray

from ...config.options import Options
from ...core.errors import RunError
from ...core.grades import Grade, Row
from ...core.redaction import log
from ...models.entry import RequestPolicy
from ...openicl.icl_evaluator import SampleEvaluator
from .shipping import WorkerResult, catching, held_warnings, pack, unpack

_GLANCE_SECONDS = 2


@functools.cache
def _prepared(parcel: bytes) -> SampleEvaluator:
    """Once for each worker process, which Ray keeps between tasks."""
    shipped: tuple[SampleEvaluator, Options] = unpack(parcel)
    evaluator, options = shipped
    evaluator.prepare(options)
    held_warnings.take()  # the driver has given these itself
    atexit.register(evaluator.close)
    return evaluator


def _grade(parcel: bytes, answer: Any, reference: Any, row: Row) -> WorkerResult:
    with catching("Grading") as outcome:
        outcome.value = _prepared(parcel).grade(answer, reference, row)
    return outcome


class Graders:
    def __init__(self) -> None:
        self._task = ray.remote(num_cpus=1, max_retries=3)(_grade)
        self._parcels: dict[int, bytes] = {}
        self._closed: Future[None] = Future()
        self._shown: set[str] = set()
        self._no_cores_since: float | None = None
        self._watching, self._watched, self._given_up = threading.Lock(), 0.0, False
        self.max_outage = RequestPolicy("").max_outage

    def add(self, evaluator: SampleEvaluator, options: Options) -> None:
        """Before the evaluator is prepared here, while it holds no processes."""
        self._parcels[id(evaluator)] = pack((evaluator, options), f"The evaluator {type(evaluator).__name__}")

    def has(self, evaluator: SampleEvaluator) -> bool:
        return id(evaluator) in self._parcels

    def grade(self, evaluator: SampleEvaluator, answer: Any, reference: Any, row: Row) -> Grade:
        future: Future[WorkerResult] | None = None
        while not self._closed.done():
            if self._given_up:
                return Grade(failed=True, note="No Ray worker is left")
            future = future or self._task.remote(self._parcels[id(evaluator)], answer, reference, row).future()
            done, _ = wait([future, self._closed], _GLANCE_SECONDS, FIRST_COMPLETED)  # type: ignore[misc]
            if not done:
                self._watch_cores()
            elif not self._closed.done():
                try:
                    return future.result().result(self._shown)  # type: ignore[no-any-return]
                except ray.exceptions.RayError as error:
                    return Grade(failed=True, note=f"Ray could not run the grader: {type(error).__name__}")
        raise RunError("The run has ended.")

    def _watch_cores(self) -> None:
        """Ray keeps a task waiting for ever when no node can run it."""
        with self._watching:
            if self._given_up or (now := perf_counter()) - self._watched < _GLANCE_SECONDS:
                return
            self._watched = now
            if ray.cluster_resources().get("CPU"):
                self._no_cores_since = None
                return
            self._no_cores_since = self._no_cores_since or now
            if now - self._no_cores_since >= self.max_outage:
                self._given_up = True
                log.warning("No Ray worker is left for grading. Restore the cluster, then add --reuse.")

    def close(self) -> None:
        """Lets go of the threads that wait for a grade."""
        self._closed.set_result(None)
