"""Pairs runs question by question, and says where they differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from ..calculators.paired import ALPHA, Differences, holm
from ..core.errors import ConfigError
from ..store.grades import read_sample_scores
from .model_run import PERCENT, Groups, ModelRun, benchmarks, bounds_of, datasets_of

Level = Literal["overall", "benchmark", "subject"]


class ScoreDifference(Struct, kw_only=True):
    """A row of a comparison. Differences are B less A, in the metric's points."""

    a: str
    b: str
    dataset: str
    level: Level
    questions: int
    score_a: float
    score_b: float
    difference: float
    ci95: tuple[float, float]
    p: float
    p_corrected: float
    significant: bool = False
    verdict: str = ""
    b_better: int
    b_worse: int
    complete: bool

    def is_worse_by(self, margin: float) -> bool:
        return self.significant and self.difference < 0 and self.ci95[1] <= -margin


class _Question(Struct, gc=False):
    id: int
    category: str | None
    scores: list[float]


@dataclass
class PairedDataset:
    bounds: tuple[float, float]
    complete: bool
    whole: Differences = field(default_factory=Differences)
    categories: dict[str, Differences] = field(default_factory=lambda: defaultdict(Differences))
    better: list[int] = field(default_factory=list)  # ids in B's prediction file
    worse: list[int] = field(default_factory=list)
    unpaired: int = 0  # questions that only one side was asked
    merged: int = 0  # rows that repeat an earlier question


@dataclass
class Pair:
    a: ModelRun
    b: ModelRun
    datasets: dict[str, PairedDataset] = field(default_factory=dict)  # those with a question that both have a score on

    @property
    def scored_as_a_whole(self) -> list[str]:
        """The datasets on which both sides have a final score, but not one for each question."""
        both = {name: (a, b) for name, a in self.a.results.items() if (b := self.b.results.get(name))}
        return [name for name, (a, b) in both.items() if a.complete and b.complete and name not in self.datasets]

    def gap(self, name: str, level: Level, weights: Mapping[str, float]) -> ScoreDifference:
        """Over several datasets; `weights` is what one question of each counts."""
        pooled, parts = Differences(), [self.datasets[dataset] for dataset in weights]
        for part, weight in zip(parts, weights.values(), strict=True):
            pooled.absorb(part.whole, weight)
        return self._gap(name, level, pooled, parts)

    def gaps(self, groups: Groups) -> Iterator[ScoreDifference]:
        """The widest row is the overall one, under its own name where there is only one dataset."""
        grouped = benchmarks(list(self.datasets), groups)
        for name, members in grouped.items():
            for dataset in members:
                part = self.datasets[dataset]
                for category, differences in part.categories.items():
                    yield self._gap(f"{dataset}_{category}", "subject", differences, [part])
                if len(members) > 1:
                    yield self._gap(dataset, "subject", part.whole, [part])
            if len(grouped) > 1:
                label = name if len(members) == 1 else f"{name} (all questions)"
                yield self.gap(label, "benchmark", dict.fromkeys(members, 1.0))
        if grouped:
            label = "overall" if len(self.datasets) > 1 else next(iter(grouped))
            yield self.gap(label, "overall", dict.fromkeys(self.datasets, 1.0))

    def _gap(
        self, name: str, level: Level, differences: Differences, parts: Sequence[PairedDataset]
    ) -> ScoreDifference:
        low, high = parts[0].bounds if len({part.bounds for part in parts}) == 1 else PERCENT
        score_a, score_b = (low + mean * (high - low) for mean in differences.means)
        p, (better, worse) = differences.p_value(), differences.flips
        lower, upper = (round(end * (high - low), 4) for end in differences.interval(p))
        return ScoreDifference(
            a=self.a.name,
            b=self.b.name,
            dataset=name,
            level=level,
            questions=differences.questions,
            score_a=round(score_a, 4),
            score_b=round(score_b, 4),
            difference=round(score_b - score_a, 4) or 0.0,  # never -0.0
            ci95=(lower, upper),
            p=p,
            p_corrected=p,
            b_better=better,
            b_worse=worse,
            complete=all(part.complete for part in parts),
        )


def pair_up(sides: Sequence[tuple[ModelRun, ModelRun]]) -> list[Pair]:
    """Memory holds one dataset's scores at a time."""
    pairs = [Pair(a, b) for a, b in sides]
    for dataset in datasets_of(a for a, _ in sides):
        having = [pair for pair in pairs if dataset in pair.a.results and dataset in pair.b.results]
        asked = {side: _questions(side, dataset) for side in {side for pair in having for side in (pair.a, pair.b)}}
        for pair in having:
            if (paired := _pair_dataset(pair, dataset, asked[pair.a], asked[pair.b])).whole.questions:
                pair.datasets[dataset] = paired
    return pairs


def _questions(side: ModelRun, dataset: str) -> dict[str, _Question]:
    questions: dict[str, _Question] = {}
    for mark in read_sample_scores(side.folder, side.results[dataset].model, side.results[dataset].dataset):
        if not (question := questions.get(mark.question)):
            question = questions[mark.question] = _Question(mark.id, mark.category, [])
        if mark.score is not None:
            question.scores.append(mark.score)
    return questions


def _pair_dataset(pair: Pair, dataset: str, of_a: dict[str, _Question], of_b: dict[str, _Question]) -> PairedDataset:
    result_a, result_b = pair.a.results[dataset], pair.b.results[dataset]
    shared = len(of_a.keys() & of_b.keys())
    if shared < min(len(of_a), len(of_b)):
        raise ConfigError(
            f"The runs asked different questions in `{dataset}`: {len(of_a) - shared:,} are only in A, and "
            f"{len(of_b) - shared:,} only in B. Run both on the same data, split and order of options."
        )
    if result_a.metrics and result_b.metrics and bounds_of(result_a) != bounds_of(result_b):
        raise ConfigError(f"The runs score `{dataset}` on different scales. Score both with the same evaluator.")
    paired = PairedDataset(bounds_of(result_b), result_a.complete and result_b.complete)
    paired.unpaired, paired.merged = max(len(of_a), len(of_b)) - shared, result_b.questions - len(of_b)
    for key, b in of_b.items():
        if (a := of_a.get(key)) and a.scores and b.scores:
            if gap := paired.whole.add(a.scores, b.scores):
                (paired.better if gap > 0 else paired.worse).append(b.id)
            if b.category:
                paired.categories[b.category].add(a.scores, b.scores)
    return paired


def judged(gaps: Sequence[ScoreDifference]) -> list[ScoreDifference]:
    """Corrects each p for the other rows of its level, and puts the finding into words."""
    for level in {gap.level for gap in gaps}:
        family = [gap for gap in gaps if gap.level == level]
        for gap, corrected in zip(family, holm([gap.p for gap in family]), strict=True):
            gap.p_corrected, gap.significant = corrected, corrected < ALPHA
            if gap.significant:
                gap.verdict = "B is better" if gap.difference > 0 else "B is worse"
            else:
                gap.verdict = f"no detectable difference, within {max(map(abs, gap.ci95)):.2f} points"
            if not gap.complete:
                gap.verdict += " (provisional)"
    return list(gaps)
