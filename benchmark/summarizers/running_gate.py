"""The gate while a run goes on: it takes paired questions one at a time, and says when the verdict is settled."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from .gate import FIRST_QUESTIONS, gate_decision, hold_trials
from .model_run import Groups
from .paired_answers import Answered, PairedAnswers, PairedDataset
from .slices import slices

Category = tuple[int, str, str | None]  # the contest, the dataset, and the category within it
_LEAST_BETWEEN_LOOKS, _GROWTH_BETWEEN_LOOKS = 5, 0.02  # any look is valid, but each takes a millisecond


class RunningGate:
    def __init__(
        self, sizes: Mapping[Category, int], bounds: Mapping[str, tuple[float, float]], groups: Groups, margin: float
    ) -> None:
        """Every category counts from the start, so the correction for their number never changes."""
        self._groups, self._margin = groups, margin
        self._contests: dict[int, dict[str, PairedDataset]] = defaultdict(dict)
        for contest, dataset, category in sizes:
            paired = self._contests[contest].setdefault(dataset, PairedDataset(bounds[dataset]))
            if category:
                paired.categories[category] = PairedAnswers()
        self._wanted = {category: min(size, FIRST_QUESTIONS) for category, size in sizes.items()}
        self._seen = self._next_look = 0

    def add(self, contest: int, dataset: str, a: Answered, b: Answered) -> None:
        self._seen += 1
        self._wanted[contest, dataset, b.category] -= 1
        if a.scores and b.scores:
            self._contests[contest][dataset].add_question(a, b)

    @property
    def covered(self) -> bool:
        return all(wanted <= 0 for wanted in self._wanted.values())

    def is_settled(self) -> bool:
        if self._seen < self._next_look:
            return False
        self._next_look = self._seen + max(_LEAST_BETWEEN_LOOKS, int(self._seen * _GROWTH_BETWEEN_LOOKS))
        parts = [part for datasets in self._contests.values() for part in slices(datasets, self._groups)]
        decision = gate_decision(hold_trials(parts, self._margin, anytime=True))
        return decision == "fail" or (decision == "pass" and self.covered)
