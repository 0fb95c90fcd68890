"""The rule of the release gate. A run under way and a comparison of finished runs both go by it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..calculators.margins import shown_beyond, shown_within
from ..core.decision import Decision, overall
from .slices import Slice

COLLAPSE = 0.25  # of the scale. Equally good models differ by half of that on some subjects
FIRST_QUESTIONS = 15  # of each category, before a run may pass early
_MOST_UNANSWERED = 0.5


@dataclass(frozen=True)
class Trial:
    """One slice, held against the most that B may lose on it."""

    part: Slice
    limit: float  # on a scale from 0 to 1
    family: int  # how many trials share the chance of a false alarm
    decision: Decision | None  # None where the slice has no say

    @property
    def limit_in_points(self) -> float:
        low, high = self.part.bounds
        return self.limit * (high - low)


def hold_trials(parts: Sequence[Slice], margin: float, anytime: bool) -> list[Trial]:
    """Each benchmark must pass. Any slice can fail, after correction for the others at its limit."""
    margins = [min(1.0, margin / (part.bounds[1] - part.bounds[0])) for part in parts]
    wider = [part.level == "subject" and limit < COLLAPSE for part, limit in zip(parts, margins, strict=True)]
    families = Counter(wider)
    trials = []
    for part, own_margin, is_wider in zip(parts, margins, wider, strict=True):
        limit, family = COLLAPSE if is_wider else own_margin, families[is_wider]
        trials.append(Trial(part, limit, family, _decide(part, limit, family, anytime)))
    return trials


def gate_decision(trials: Sequence[Trial]) -> Decision:
    return overall(trial.decision for trial in trials if trial.decision)


def mostly_unanswered(part: Slice) -> bool:
    """Anything is as good as a reference that gave no answers."""
    return part.answers.a.unanswered > _MOST_UNANSWERED


def _decide(part: Slice, limit: float, family: int, anytime: bool) -> Decision | None:
    answers = part.answers
    if answers.off_scale:  # both tests rest on how much one question can lose
        return "inconclusive"
    looks_beyond = bool(answers.questions) and answers.moments.mean < -limit
    if looks_beyond and shown_beyond(answers, limit, anytime, family):
        return "fail"
    if part.benchmark:
        within = answers.questions and shown_within(answers, limit, anytime) and not mostly_unanswered(part)
        return "pass" if within else "inconclusive"
    if part.level == "subject" and looks_beyond and (anytime or shown_beyond(answers, limit, anytime)):
        return "inconclusive"  # a few questions cannot prove a collapse, but it must not pass for that
    return None
