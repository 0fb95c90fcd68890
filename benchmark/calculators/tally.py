"""Sums graded samples into a dataset's metrics, one question at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from msgspec import Struct, structs

from ..core.grades import Counts, Metric
from .intervals import Mean
from .repeats import consensus_at_k, majority_right_at_k, pass_at_k, pass_hat_k


class Scored(Struct, gc=False):
    scores: dict[str, float]
    weights: dict[str, float] | None = None
    right: bool | None = None
    vote: Hashable | None = None


def averaged_name(metric: str, repeats: int) -> str:
    """AISBench's name for a metric that is averaged over repeats."""
    if repeats == 1 or metric == "pass^1":
        return metric
    return f"{'accuracy' if metric == 'pass@1' else metric} ({repeats} runs average)"


class Tally:
    def __init__(self, bounds: tuple[float, float], repeats: int, ks: Sequence[int], of_episodes: bool = False) -> None:
        """Episodes have no answers to vote on. They get pass^k, the chance that k of them all pass."""
        self._of_episodes = of_episodes
        self.counts = Counts()
        self.pooled: list[Any] = []  # for metrics that need all samples at once
        self._repeats, self._ks = repeats, ks
        self._means: dict[str, Mean] = defaultdict(lambda: Mean(bounds))
        self._over_repeats: dict[str, Mean] = defaultdict(Mean)

    def add(self, forms: Sequence[Sequence[Scored]]) -> None:
        """One question: the samples of each form in which it was asked, less those that failed."""
        if len(forms) == 1 and self._repeats == 1:  # the usual case, kept quick
            for sample in forms[0]:
                for name, value in sample.scores.items():
                    self._means[name].add(value, sample.weights.get(name, 1.0) if sample.weights else 1.0)
            return
        forms = [samples for samples in forms if samples]
        for name in dict.fromkeys(name for samples in forms for sample in samples for name in sample.scores):
            having = [some for samples in forms if (some := [s for s in samples if name in s.scores])]
            weight = (having[0][0].weights or {}).get(name, 1.0)
            _add(self._means[name], [[s.scores[name] for s in samples] for samples in having], weight)
        if self._repeats > 1 and forms and forms[0][0].right is not None:
            self._add_repeats(forms)

    def _add_repeats(self, forms: Sequence[Sequence[Scored]]) -> None:
        _add(self._over_repeats[f"avg@{self._repeats}"], [[100.0 * bool(s.right) for s in f] for f in forms], 1)
        figures = [self.repeat_figures(samples) for samples in forms]
        for name in dict.fromkeys(name for figure in figures for name in figure):
            values = [figure[name] for figure in figures if name in figure]
            self._over_repeats[name].add(100 * sum(values) / len(values))

    def repeat_figures(self, samples: Sequence[Scored]) -> dict[str, float]:
        right = [bool(sample.right) for sample in samples]
        figures = {}
        for k in (k for k in self._ks if k <= len(samples)):
            figures[f"pass@{k}"] = pass_at_k(len(right), sum(right), k)
            if k > 1 and self._of_episodes:
                figures[f"pass^{k}"] = pass_hat_k(len(right), sum(right), k)
            elif k > 1:
                figures[f"cons@{k}"] = consensus_at_k([sample.vote for sample in samples], right, k)
                figures[f"majority_correct@{k}"] = majority_right_at_k(len(right), sum(right), k)
        return figures

    def means(self) -> list[Metric]:
        """Under the evaluator's own names."""
        return [metric for name, mean in self._means.items() if (metric := mean.metric(name))]

    def repeat_metrics(self) -> list[Metric]:
        metrics = [metric for name, mean in self._over_repeats.items() if (metric := mean.metric(name))]
        return [structs.replace(m, in_table=not m.name.startswith("majority_correct")) for m in metrics]


def _add(mean: Mean, forms: list[list[float]], weight: float) -> None:
    averages = [sum(values) / len(values) for values in forms]
    noise = None
    if all(len(values) > 1 for values in forms):
        spreads = (sum((v - a) ** 2 for v in vs) / (len(vs) - 1) for vs, a in zip(forms, averages, strict=True))
        noise = sum(spreads) / len(forms) ** 2
    mean.add(sum(averages) / len(averages), weight, noise)
