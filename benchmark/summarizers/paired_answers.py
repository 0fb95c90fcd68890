"""Two sides' answers to the same questions: the differences of their scores, and what those scores hide."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from statistics import mode

from msgspec import Struct

from ..calculators.paired import Differences
from ..core.grades import Outcome

_ROUNDING = 1e-6


class Replies(Struct, gc=False):
    """Counts of one side's scored samples."""

    samples: int = 0
    truncated: int = 0
    unparsed: int = 0
    rejected: int = 0
    off_scale: int = 0  # scored outside the evaluator's bounds
    measured: int = 0  # those whose length the server reported
    tokens: int = 0

    def add(self, other: Replies) -> None:
        self.samples += other.samples
        self.truncated += other.truncated
        self.unparsed += other.unparsed
        self.rejected += other.rejected
        self.off_scale += other.off_scale
        self.measured += other.measured
        self.tokens += other.tokens

    @property
    def unanswered(self) -> float:
        return (self.truncated + self.unparsed + self.rejected) / self.samples


class Answered(Replies, kw_only=True, gc=False):
    """One side's scored samples of one question."""

    id: int
    category: str | None
    scores: list[float] = []
    answers: list[Hashable] = []

    def add_sample(self, score: float, outcome: Outcome | None, answer: str | None, tokens: int | None) -> None:
        self.scores.append(score)
        self.answers.append(hash(answer))
        self.samples += 1
        self.truncated += outcome == "truncated"
        self.unparsed += outcome == "unparsed"
        self.rejected += outcome == "rejected"
        self.off_scale += not -_ROUNDING <= score <= 1 + _ROUNDING
        if tokens is not None:
            self.measured += 1
            self.tokens += tokens

    @property
    def answer(self) -> Hashable:
        """With repeats, the most frequent one."""
        return self.answers[0] if self.samples == 1 else mode(self.answers)


class Changes(Struct):
    """Shares are in percent. Each pair has A's figure, then B's."""

    changed_answers: float
    truncated: tuple[float, float]
    unparsed: tuple[float, float]
    output_tokens: tuple[float, float] | None  # the mean


class PairedAnswers(Differences):
    def __init__(self) -> None:
        super().__init__()
        self.a, self.b, self._changed = Replies(), Replies(), 0

    def add_question(self, a: Answered, b: Answered) -> float:
        """Returns the difference of their scores."""
        self.a.add(a)
        self.b.add(b)
        self._changed += a.answer != b.answer
        return self.add(a.scores, b.scores)

    def pool(self, other: PairedAnswers, weight: float = 1.0) -> None:
        self.absorb(other, weight)
        self.a.add(other.a)
        self.b.add(other.b)
        self._changed += other._changed

    @property
    def off_scale(self) -> int:
        return self.a.off_scale + self.b.off_scale

    @property
    def changes(self) -> Changes:
        a, b = self.a, self.b
        lengths = (
            (round(a.tokens / a.measured, 1), round(b.tokens / b.measured, 1)) if a.measured and b.measured else None
        )
        return Changes(
            _percent(self._changed, self.questions),
            (_percent(a.truncated, a.samples), _percent(b.truncated, b.samples)),
            (_percent(a.unparsed, a.samples), _percent(b.unparsed, b.samples)),
            lengths,
        )


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 2)


@dataclass
class PairedDataset:
    bounds: tuple[float, float]
    complete: bool = True
    whole: PairedAnswers = field(default_factory=PairedAnswers)
    categories: dict[str, PairedAnswers] = field(default_factory=lambda: defaultdict(PairedAnswers))
    better: list[int] = field(default_factory=list)  # ids in B's prediction file
    worse: list[int] = field(default_factory=list)
    unpaired: int = 0  # questions that only one side was asked
    merged: int = 0  # rows that repeat an earlier question

    def add_question(self, a: Answered, b: Answered) -> None:
        if gap := self.whole.add_question(a, b):
            (self.better if gap > 0 else self.worse).append(b.id)
        if b.category:
            self.categories[b.category].add_question(a, b)
