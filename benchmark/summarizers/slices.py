"""The sets of questions on which a difference is tested: each subject, each benchmark, and all together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .model_run import PERCENT, Groups, benchmarks
from .paired_answers import PairedAnswers, PairedDataset

Level = Literal["overall", "benchmark", "subject"]


@dataclass(frozen=True)
class Slice:
    name: str
    level: Level
    answers: PairedAnswers
    parts: Sequence[PairedDataset]
    benchmark: str | None = None  # its name, where the slice is exactly one benchmark

    @property
    def bounds(self) -> tuple[float, float]:
        return self.parts[0].bounds if len({part.bounds for part in self.parts}) == 1 else PERCENT

    def in_points(self, score: float) -> float:
        low, high = self.bounds
        return round(low + score * (high - low), 4)


def pooled(datasets: Mapping[str, PairedDataset], weights: Mapping[str, float]) -> PairedAnswers:
    """`weights` is what one question of each dataset counts."""
    answers = PairedAnswers()
    for dataset, weight in weights.items():
        answers.pool(datasets[dataset].whole, weight)
    return answers


def slices(datasets: Mapping[str, PairedDataset], groups: Groups) -> Iterator[Slice]:
    """The widest is the overall one, under its own name where there is only one dataset."""

    def over(name: str, level: Level, members: Sequence[str], benchmark: str | None) -> Slice:
        answers = pooled(datasets, dict.fromkeys(members, 1.0))
        return Slice(name, level, answers, [datasets[dataset] for dataset in members], benchmark)

    grouped = benchmarks(list(datasets), groups)
    for name, members in grouped.items():
        for dataset in members:
            part = datasets[dataset]
            for category, answers in part.categories.items():
                yield Slice(f"{dataset}_{category}", "subject", answers, [part])
            if len(members) > 1:
                yield Slice(dataset, "subject", part.whole, [part])
        if len(grouped) > 1:
            yield over(name if len(members) == 1 else f"{name} (all questions)", "benchmark", members, name)
    if grouped:
        first = next(iter(grouped))
        yield over(
            "overall" if len(datasets) > 1 else first, "overall", list(datasets), None if len(grouped) > 1 else first
        )
