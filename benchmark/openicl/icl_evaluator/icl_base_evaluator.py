"""The kinds of evaluator."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from ...core.grades import Grade, Row
from ...core.replies import Transcript


class BaseEvaluator:
    """Scores a whole dataset at once, in `score`: AISBench's contract.

    `score` gets its arguments by name: `predictions`, `references`, `test_set`, `origin_prompt`, or
    any field of a prediction line. It returns metric -> value, and optionally `details`.
    """

    needs_reference = True
    bounds: tuple[float, float] = (0, 100)  # a sample with no answer gets the lower one
    right_verdict: str | None = None  # under a judge: the verdict for an answer that `rule_first` found right

    @property
    def grades_samples(self) -> bool:
        """Whether `grade` is called for each sample, and not `score` for them all."""
        return False

    def score(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        raise NotImplementedError

    def vote_key(self, answer: Any) -> Hashable:
        """Answers with one key vote together in cons@k."""
        return str(answer)

    def same(self, first: Any, second: Any) -> bool:
        """Whether two answers with different keys are equivalent all the same."""
        return False


class SampleEvaluator(BaseEvaluator):
    """Grades one answer at a time, in `grade`. Intervals, pass@k and the report follow from that."""

    metrics: tuple[str, ...] = ("accuracy",)  # the leading one first
    binary = True  # grades say right or wrong
    slow = False  # `grade` then runs in threads, while inference goes on; it should wait on a process
    reads_replies = False  # `find_answer` is defined

    @property
    def grades_samples(self) -> bool:
        return type(self).score is SampleEvaluator.score  # a subclass that brings its own means it to be used

    def find_answer(self, text: Any, row: Row) -> Any:
        """The answer in a reply, where the config names no postprocessor. Empty if there is none."""
        raise NotImplementedError

    def prepare(self, options: Any) -> None:
        """Called before any request: raise `ConfigError` if grading cannot work here."""

    def close(self) -> None:
        """Called when the run ends, also from an interrupt: end any worker processes."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        """`answer` has been through the postprocessors, and is not empty."""
        raise NotImplementedError

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        """The grade of a sample with no answer."""
        return Grade(False if self.binary else None)

    def scores(self, grade: Grade) -> dict[str, float]:
        return grade.scores or dict.fromkeys(self.metrics, self.bounds[bool(grade.correct)])

    def derived_metrics(self, means: dict[str, float]) -> dict[str, float]:
        """Metrics that are no mean over samples, but follow from those that are."""
        return {}

    def pooled_metrics(self, pooled: Sequence[Any]) -> dict[str, float]:
        """Metrics that need all samples at once, such as a calibration error, from each grade's `pooled`."""
        return {}

    def score(self, predictions: Sequence[Any], references: Sequence[Any], test_set: Any = None) -> dict[str, Any]:
        """For callers that follow AISBench's contract."""
        rows = [{}] * len(predictions) if test_set is None else test_set
        grades = [
            self.grade_missing(reference, row) if answer in (None, "") else self.grade(answer, reference, row)
            for answer, reference, row in zip(predictions, references, rows, strict=True)
        ]
        means = {}
        for name in self.metrics:
            weights = [(grade.weights or {}).get(name, 1.0) for grade in grades]
            total = sum(self.scores(grade)[name] * weight for grade, weight in zip(grades, weights, strict=True))
            means[name] = total / (sum(weights) or 1)
        details = [
            {"pred": answer, "answer": reference, "correct": grade.correct}
            for answer, reference, grade in zip(predictions, references, grades, strict=True)
        ]
        return {**means, **self.derived_metrics(means), "details": details}


class TranscriptEvaluator(SampleEvaluator):
    """Grades all that happened, such as tool calls or an episode's final state, and not an extracted answer."""

    needs_reference = False

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        raise NotImplementedError
