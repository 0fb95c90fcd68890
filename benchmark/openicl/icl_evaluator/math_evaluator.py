"""The evaluator for answers in mathematical notation."""

from __future__ import annotations

from collections.abc import Hashable
from importlib.util import find_spec
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...grading.extracted import Extracted
from ...grading.maths import MathsComparer
from ...grading.maths_answer import extract_maths, gold_expression
from ...grading.maths_form import maths_form
from .icl_base_evaluator import SampleEvaluator


@ICL_EVALUATORS.register_module(["MATHEvaluator", "MATHVerifyEvaluator"])
class MATHEvaluator(SampleEvaluator):
    """The answer is equivalent to the reference. Either may be a whole solution with a boxed answer.

    `timeout` is the CPU time for one comparison, in seconds. AISBench's `version` is accepted and changes nothing.
    """

    slow = reads_replies = True

    def __init__(self, version: str = "v2", timeout: float = 5) -> None:
        if not isinstance(timeout, (int, float)) or not 0 < timeout <= 3600:
            raise ConfigError("The `timeout` of MATHEvaluator must be a number of seconds above 0, and at most 3600.")
        self._comparer = MathsComparer(timeout)
        self._too_hard: set[str] = set()  # a vote does not wait for these again, once for each other answer

    def find_answer(self, text: Any, row: Row) -> str:
        return extract_maths(text)

    def prepare(self, options: Any) -> None:
        if not find_spec("math_verify"):
            raise ConfigError("Grading maths needs math-verify. Run: pip install math-verify")

    def close(self) -> None:
        self._comparer.close()

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        grade = self._comparer.compare(_expression(answer), gold_expression(reference))
        if grade.timed_out:
            self._too_hard.add(str(answer))
        return grade

    def vote_key(self, answer: Any) -> Hashable:
        form = maths_form(_expression(answer))
        return form.key if form.number is None else form.number

    def same(self, first: Any, second: Any) -> bool:
        if self._too_hard.intersection(both := (str(first), str(second))):
            return False
        grade = self._comparer.compare(_expression(first), _expression(second))
        if grade.timed_out:
            self._too_hard.update(both)
        return bool(grade.correct)


def _expression(answer: Any) -> str:
    """A user's postprocessor may have left a whole reply, or the answer alone."""
    if isinstance(answer, Extracted):
        return answer
    found = extract_maths(str(answer))
    return found if found and found.stated else str(answer)
