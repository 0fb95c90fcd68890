"""The second half of scoring: from what a reader found to a grade for each sample."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from typing import Any

from ..core.grades import Grade, Metric, Row
from ..openicl.icl_evaluator.icl_base_evaluator import SampleEvaluator
from .reading import AnswerReader, Assessment, met_the_limit

# Runs an evaluator's `grade` where the runner wants it run.
RunGrade = Callable[[SampleEvaluator, Any, Any, Row], Grade]
LONGEST_ANSWER = 500  # characters kept of an answer; the rest is in the prediction


def assess(reader: AnswerReader, run_grade: RunGrade, id: int, repeat: int, row: Row) -> Assessment:
    """Read one sample, and grade it."""
    evaluator, found = reader.grading.evaluator, reader.read(id, repeat, row)
    assert isinstance(evaluator, SampleEvaluator)
    if found.outcome is None:
        found.record(run_grade(evaluator, found.to_grade, found.reference, row))
    elif found.outcome != "failed":
        found.record(evaluator.grade_missing(found.reference, row))
    return shortened(found)


def leading_score(scores: Mapping[str, float], bounds: tuple[float, float]) -> float | None:
    """The first metric, on a scale from 0 to 1. It is what runs are paired by."""
    leading = next(iter(scores.values()), None)
    return None if leading is None else (leading - bounds[0]) / (bounds[1] - bounds[0])


def shortened(found: Assessment) -> Assessment:
    """Keeps memory independent of the replies' length. Different answers stay different."""
    if isinstance(found.answer, str) and len(found.answer) > LONGEST_ANSWER:
        ending = hashlib.sha256(found.answer.encode()).hexdigest()[:8]
        found.answer = f"{found.answer[: LONGEST_ANSWER - 12]} … {ending}"
    return found


class Grader:
    """Gives the assessment of every sample of a job. `SampleGrader` and `DatasetGrader` are the two ways."""

    has_categories = True

    def __init__(self, reader: AnswerReader) -> None:
        self.reader, self.job = reader, reader.job
        self.other_results: dict[str, Any] = {}  # those that are not numbers
        self.details: dict[int, list[Mapping[str, Any]]] = {}  # the evaluator's own, by row

    def begin(self, id: int, repeat: int) -> None:
        """An answer has been stored. Its grading may start, while inference goes on."""

    def begin_all(self) -> None:
        """As `begin`, for every stored answer."""

    def prepare(self) -> None:
        """Called once inference is over, before `take`."""

    def take(self, id: int, repeat: int, row: Row) -> Assessment:
        raise NotImplementedError

    def scores(self, grade: Grade) -> dict[str, float]:
        raise NotImplementedError

    def metrics(self, means: list[Metric]) -> list[Metric]:
        """The dataset's metrics, given the means of `scores`."""
        raise NotImplementedError

    def pooled_metrics(self, pooled: list[Any]) -> list[Metric]:
        evaluator = self.reader.grading.evaluator
        found = evaluator.pooled_metrics(pooled) if pooled and isinstance(evaluator, SampleEvaluator) else {}
        return [Metric(name, value) for name, value in found.items()]


class SampleGrader(Grader):
    """Grades one sample at a time. A slow evaluator works in threads, from the moment that an answer is stored."""

    def __init__(self, reader: AnswerReader, run_grade: RunGrade, pool: Executor) -> None:
        super().__init__(reader)
        assert isinstance(reader.grading.evaluator, SampleEvaluator)
        self._evaluator, self._run_grade, self._pool = reader.grading.evaluator, run_grade, pool
        self._overlaps = self._evaluator.slow and reader.ready_at_once
        self._pending: dict[tuple[int, int], Future[Assessment | None]] = {}

    def begin(self, id: int, repeat: int) -> None:
        if self._overlaps and (id, repeat) not in self._pending and self.job.answers.line(id, repeat):
            self._pending[id, repeat] = self._pool.submit(self._early, id, repeat)

    def begin_all(self) -> None:
        for sample in self.job.samples(self.job.ids if self._overlaps else ()):
            self.begin(sample.id, sample.repeat)

    def _early(self, id: int, repeat: int) -> Assessment | None:
        prediction = self.job.answers.read(id, repeat)
        if prediction and met_the_limit(prediction):
            return None  # whether it is an unfinished thought can depend on the other replies
        return self._late(id, repeat)

    def _late(self, id: int, repeat: int) -> Assessment:
        return assess(self.reader, self._run_grade, id, repeat, self.job.dataset.dataset.test[id])

    def prepare(self) -> None:
        self.begin_all()
        for sample, future in self._pending.items():
            if future.done() and not future.exception() and future.result() is None:
                self._pending[sample] = self._pool.submit(self._late, *sample)

    def preview(self, id: int, repeat: int) -> Assessment:
        """A grade while inference goes on. It waits for a slow evaluator."""
        future = self._pending.get((id, repeat))
        return (future and future.result()) or self._late(id, repeat)

    def take(self, id: int, repeat: int, row: Row) -> Assessment:
        future = self._pending.pop((id, repeat), None)
        return (future and future.result()) or assess(self.reader, self._run_grade, id, repeat, row)

    def scores(self, grade: Grade) -> dict[str, float]:
        return self._evaluator.scores(grade)

    def metrics(self, means: list[Metric]) -> list[Metric]:
        derived = self._evaluator.derived_metrics({mean.name: mean.value for mean in means}) if means else {}
        return means + [Metric(name, value) for name, value in derived.items()]
