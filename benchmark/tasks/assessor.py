"""Gets the assessment of every sample of a job, by whichever route its evaluator needs."""

from __future__ import annotations

import hashlib
from concurrent.futures import Executor, Future
from typing import Any

from ..core.records import Grade, Row
from ..datasets.entry import Grading
from ..openicl.icl_evaluator import SampleEvaluator
from .assess import Assessment, Grader, assess, met_the_limit, read_answer, settle
from .batch_scoring import BatchScores, grades_samples
from .job import Job
from .judge import JudgeJob

LONGEST_ANSWER = 500  # characters kept of an answer; the rest is in the prediction


class Assessor:
    def __init__(self, job: Job, judge: JudgeJob | None, grading: Grading, grader: Grader, pool: Executor) -> None:
        self.job, self.judge, self.grading = job, judge, grading
        self._grader, self._pool = grader, pool
        self.batch = None if grades_samples(grading.evaluator) else BatchScores(judge or job, grading.evaluator)
        self._slow = not self.batch and not judge and getattr(grading.evaluator, "slow", False)
        self._pending: dict[tuple[int, int], Future[Assessment | None]] = {}
        self._ready: dict[tuple[int, int], Assessment] = {}

    def begin(self, id: int, repeat: int) -> None:
        """Start slow grading of a stored answer, while inference goes on."""
        if self._slow and (id, repeat) not in self._pending:
            self._pending[id, repeat] = self._pool.submit(self._early, id, repeat)

    def begin_all(self) -> None:
        for id in range(self.job.size if self._slow else 0):
            for repeat in range(self.job.repeats):
                if self.job.answers.line(id, repeat):
                    self.begin(id, repeat)

    def _early(self, id: int, repeat: int) -> Assessment | None:
        prediction = self.job.answers.read(id, repeat)
        if prediction and met_the_limit(prediction):
            return None  # whether it is an unfinished thought can depend on the other replies
        return self._assess(id, repeat, self.job.dataset.dataset.test[id])

    def prepare(self) -> None:
        """Call once inference is over."""
        self.begin_all()
        for (id, repeat), future in self._pending.items():
            if future.done() and not future.exception() and future.result() is None:
                row = self.job.dataset.dataset.test[id]
                self._pending[id, repeat] = self._pool.submit(self._assess, id, repeat, row)
        for repeat in range(self.job.repeats if self.batch else 0):
            assert self.batch
            read = [(id, *self._read(id, repeat, row)) for id, row in enumerate(self.job.dataset.dataset.test)]
            self.batch.score(repeat, [sample for sample in read if sample[1].outcome != "failed"])
            self._ready.update({(id, repeat): _shortened(found) for id, found, _ in read})

    def take(self, id: int, repeat: int, row: Row) -> Assessment:
        if self.batch:
            return self._ready.pop((id, repeat))
        future = self._pending.pop((id, repeat), None) if self._slow else None
        return (future and future.result()) or self._assess(id, repeat, row)

    def _read(self, id: int, repeat: int, row: Row) -> tuple[Assessment, Any]:
        if self.judge:
            return self.judge.read(id, repeat, row)
        found = read_answer(self.job, self.grading, self.job.answers.read(id, repeat), row)
        return found, found.answer

    def _assess(self, id: int, repeat: int, row: Row) -> Assessment:
        if not self.judge:
            return _shortened(assess(self.job, self.grading, self._grader, id, repeat, row))
        evaluator = self.grading.evaluator
        assert isinstance(evaluator, SampleEvaluator)
        found, verdict = self.judge.read(id, repeat, row)
        if found.outcome is None:
            settle(found, evaluator.grade(verdict, found.reference, row))
        elif found.outcome != "failed":
            settle(
                found,
                Grade(True) if found.outcome == "correct" else evaluator.grade_missing(found.reference, row),
            )
        return _shortened(found)


def _shortened(found: Assessment) -> Assessment:
    """Keeps memory independent of the replies' length. Different answers stay different."""
    if isinstance(found.answer, str) and len(found.answer) > LONGEST_ANSWER:
        ending = hashlib.sha256(found.answer.encode()).hexdigest()[:8]
        found.answer = f"{found.answer[: LONGEST_ANSWER - 12]} … {ending}"
    return found
