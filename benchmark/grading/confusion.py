"""Figures of a confusion matrix: how often each reference got each answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..core.grades import Cell, Confusion


def confusion_matrix(pooled: Iterable[Any]) -> Confusion:
    matrix: Confusion = {}
    for cell, count in sorted(Counter(each for each in pooled if isinstance(each, Cell)).items()):
        matrix.setdefault(cell.reference, {})[cell.answer] = count
    return matrix


def _totals(confusion: Confusion) -> tuple[Counter[str], Counter[str]]:
    """How often each label is the reference, and how often it is the answer."""
    given: Counter[str] = Counter()
    for answers in confusion.values():
        given.update(answers)
    return Counter({label: sum(answers.values()) for label, answers in confusion.items()}), given


def macro_f1(confusion: Confusion, no_label: str) -> float:
    """The mean F1 of the labels that are a reference or an answer. `no_label` only lowers recall."""
    expected, given = _totals(confusion)
    labels = (expected + given).keys() - {no_label}
    scores = [2 * confusion.get(label, {}).get(label, 0) / (expected[label] + given[label]) for label in sorted(labels)]
    return sum(scores) / len(scores)


def share_agreeing(confusion: Confusion) -> float:
    return sum(answers.get(label, 0) for label, answers in confusion.items()) / _totals(confusion)[0].total()


def weighted_kappa(confusion: Confusion, values: dict[str, float]) -> float | None:
    """Cohen's kappa with quadratic weights, which for two labels is his plain one. None if only one label occurs."""

    def distance(first: str, second: str) -> float:
        return (values[first] - values[second]) ** 2

    expected, given = _totals(confusion)
    seen = sum(count * distance(label, other) for label, row in confusion.items() for other, count in row.items())
    by_chance = sum(expected[one] * given[other] * distance(one, other) for one in expected for other in given)
    return 1 - seen * expected.total() / by_chance if by_chance else None
