"""Pairs runs question by question, and says where they differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from msgspec import Struct

from ..calculators import betting
from ..calculators.paired import ALPHA, holm
from ..core.decision import Decision
from ..core.errors import ConfigError
from ..store.grades import read_sample_scores
from .model_run import Groups, ModelRun, bounds_of, datasets_of
from .paired_answers import Answered, Changes, PairedDataset
from .slices import Level, Slice, pooled, slices

POOLED, BY_SUBJECT = "pooled over questions", "mean of subjects"


class ScoreDifference(Struct, kw_only=True):
    """A row of a comparison. Differences are B less A, in the metric's points."""

    a: str
    b: str
    dataset: str
    level: Level
    questions: int
    mean: str = POOLED  # the kind of mean that the scores are
    score_a: float
    score_b: float
    mean_of_subjects: tuple[float, float] | None = None  # A's and B's, beside the pooled scores of a benchmark
    difference: float
    ci95: tuple[float, float]
    p: float
    p_corrected: float
    significant: bool = False
    verdict: str = ""
    decision: Decision | None = None  # in a gate, on the rows that bear on it
    b_better: int
    b_worse: int
    changes: Changes
    complete: bool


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

    @property
    def stopped_early(self) -> bool:
        """The answers then decided how many there are, so a test for a fixed size does not hold."""
        return bool(self.a.manifest.early_stop or self.b.manifest.early_stop)

    def gap(self, name: str, level: Level, weights: Mapping[str, float]) -> ScoreDifference:
        """Over several datasets; `weights` is what one question of each counts."""
        parts = [self.datasets[dataset] for dataset in weights]
        return self.gap_on(Slice(name, level, pooled(self.datasets, weights), parts))

    def gaps(self, groups: Groups) -> Iterator[ScoreDifference]:
        return map(self.gap_on, slices(self.datasets, groups))

    def gap_on(self, part: Slice) -> ScoreDifference:
        answers, (low, high) = part.answers, part.bounds
        if self.stopped_early:
            p, interval = betting.p_value(answers.gaps), betting.interval(answers.gaps, ALPHA)
        else:
            p = answers.p_value()
            interval = answers.interval(p)
        score_a, score_b = map(part.in_points, answers.means)
        better, worse = answers.flips
        return ScoreDifference(
            a=self.a.name,
            b=self.b.name,
            dataset=part.name,
            level=part.level,
            questions=answers.questions,
            score_a=score_a,
            score_b=score_b,
            mean_of_subjects=_mean_of_subjects(part),
            difference=round((answers.means[1] - answers.means[0]) * (high - low), 4) or 0.0,  # never -0.0
            ci95=(round(interval[0] * (high - low), 4), round(interval[1] * (high - low), 4)),
            p=p,
            p_corrected=p,
            b_better=better,
            b_worse=worse,
            changes=answers.changes,
            complete=all(each.complete for each in part.parts),
        )


def _mean_of_subjects(part: Slice) -> tuple[float, float] | None:
    if not part.benchmark or len(part.parts) == 1:
        return None
    of_a, of_b = zip(*(subject.whole.means for subject in part.parts), strict=True)
    return part.in_points(fmean(of_a)), part.in_points(fmean(of_b))


def pair_up(sides: Sequence[tuple[ModelRun, ModelRun]]) -> list[Pair]:
    """Memory holds one dataset's scores at a time."""
    pairs = [Pair(a, b) for a, b in sides]
    for dataset in datasets_of(a for a, _ in sides):
        having = [pair for pair in pairs if dataset in pair.a.results and dataset in pair.b.results]
        asked = {side: answered(side, dataset) for side in {side for pair in having for side in (pair.a, pair.b)}}
        for pair in having:
            if (paired := _pair_dataset(pair, dataset, asked[pair.a], asked[pair.b])).whole.questions:
                pair.datasets[dataset] = paired
    return pairs


def answered(side: ModelRun, dataset: str) -> dict[str, Answered]:
    """A side's stored scores, by the key of each question."""
    questions: dict[str, Answered] = {}
    for mark in read_sample_scores(side.folder, side.results[dataset].model, side.results[dataset].dataset):
        if not (question := questions.get(mark.question)):
            question = questions[mark.question] = Answered(id=mark.id, category=mark.category)
        if mark.score is not None:
            question.add_sample(mark.score, mark.outcome, mark.answer, mark.output_tokens)
    return questions


def _pair_dataset(pair: Pair, dataset: str, of_a: dict[str, Answered], of_b: dict[str, Answered]) -> PairedDataset:
    result_a, result_b = pair.a.results[dataset], pair.b.results[dataset]
    shared = len(of_a.keys() & of_b.keys())
    selected = any(dataset in side.manifest.selection for side in (pair.a, pair.b))  # two samples need not be nested
    if shared < min(len(of_a), len(of_b)) and not selected:
        raise ConfigError(
            f"The runs asked different questions in `{dataset}`: {len(of_a) - shared:,} are only in A, and "
            f"{len(of_b) - shared:,} only in B. Run both on the same data, split and order of options."
        )
    if result_a.metrics and result_b.metrics and bounds_of(result_a) != bounds_of(result_b):
        raise ConfigError(f"The runs score `{dataset}` on different scales. Score both with the same evaluator.")
    paired = PairedDataset(bounds_of(result_b), result_a.complete and result_b.complete)
    paired.unpaired, paired.merged = len(of_a) + len(of_b) - 2 * shared, result_b.questions - len(of_b)
    for key, b in of_b.items():
        if (a := of_a.get(key)) and a.scores and b.scores:
            paired.add_question(a, b)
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
