"""Evaluators for answers that either equal the reference or do not."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...grading.number import Percentage
from ...grading.numerals import number_value
from .icl_base_evaluator import BaseEvaluator, SampleEvaluator

_GRADES = (Grade(False), Grade(True))
_TOLERANCE = Fraction(1, 10**6)


@ICL_EVALUATORS.register_module(["AccEvaluator", "AccwithDetailsEvaluator"])
class AccEvaluator(SampleEvaluator):
    """The answer and the reference are the same text."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        return _GRADES[str(answer) == str(reference)]


AccwithDetailsEvaluator = AccEvaluator


@ICL_EVALUATORS.register_module()
class NumberEvaluator(SampleEvaluator):
    """The answer and the reference are the same text, or numbers within 1e-6; small ones within 0.01%."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        given, expected = number_value(answer), number_value(reference)
        if given is None or expected is None:
            return _GRADES[str(answer) == str(reference)]
        # 35% is 0.35 too; but a gold of 1 or more is a count, or already a percentage.
        if isinstance(answer, Percentage) != str(reference).endswith("%"):
            share, percent = (expected, given) if isinstance(answer, Percentage) else (given, expected)
            if abs(share) < 1 and share * 100 == percent:
                return _GRADES[True]
        return _GRADES[given == expected or abs(given - expected) < _TOLERANCE * min(Fraction(1), 100 * abs(expected))]

    def vote_key(self, answer: Any) -> Hashable:
        return str(answer) if (value := number_value(answer)) is None else value


@ICL_EVALUATORS.register_module()
class MccEvaluator(BaseEvaluator):
    """Matthews' correlation over any number of classes (Gorodkin 2004), from -100 to 100."""

    def score(self, predictions: Sequence[Any], references: Sequence[Any]) -> dict[str, Any]:
        given, expected = list(map(str, predictions)), list(map(str, references))
        size, right = len(given), sum(map(str.__eq__, given, expected))
        said, true = Counter(given), Counter(expected)
        covariance = right * size - sum(count * true[label] for label, count in said.items())
        spread = math.prod(size**2 - sum(count**2 for count in side.values()) for side in (said, true))
        return {"matthews_correlation": 100 * covariance / math.sqrt(spread) if spread else 0.0}
