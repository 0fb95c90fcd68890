"""Whether B is shown to be within a limit of A, or beyond it. Limits are on the scores' scale of 0 to 1.

Each of the two tests errs in one direction at most 2.5% of the time. A run may meet both, the anytime-valid one on
its way and the fixed-size one at its end, so together they err at most 5% of the time.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from . import betting
from .moments import Moments, critical_value
from .paired import ALPHA, Differences

MOST_QUESTIONS, MOST_REPEATS = 1_000_000, 64  # that are worth suggesting


def shown_within(differences: Differences, limit: float, anytime: bool) -> bool:
    if anytime:
        return betting.shown_above(differences.gaps, -limit, ALPHA)
    # The sign-flip test has no say here: it assumes that losses are no larger than gains.
    return differences.moments.interval(ALPHA)[0] >= -limit


def shown_beyond(differences: Differences, limit: float, anytime: bool, family: int = 1) -> bool:
    """`family` is how many such tests could each fail the gate."""
    alpha = ALPHA / family
    if anytime:
        return betting.shown_above(betting.mirrored(differences.gaps), limit, alpha)
    beyond = differences.moments.mirrored().shown_above(limit, critical_value(alpha))
    return beyond and differences.p_value() < alpha


def more_questions(differences: Differences, limit: float, family: int) -> int | None:
    """About how many would settle it, if they went as those so far. None where no sensible number would."""
    seen = differences.moments
    settled = _settled(limit, family)
    more = _least(lambda more: settled(replace(seen, size=seen.size + more)), MOST_QUESTIONS)
    if more is None:
        return None
    unit: int = 10 ** max(0, len(str(more)) - 2)
    return math.ceil(more / unit) * unit


def times_the_repeats(differences: Differences, limit: float, family: int) -> int | None:
    """Repeats remove only the noise between a question's samples, which one sample a side cannot show."""
    seen, noise = differences.moments, differences.noise
    settled = _settled(limit, family)

    def enough(times: int) -> bool:
        return settled(replace(seen, square=max(seen.mean**2, seen.square - noise * (1 - 1 / times))))

    times = _least(enough, MOST_REPEATS) if noise else None
    return times and max(2, times)


def _settled(limit: float, family: int) -> Callable[[Moments], bool]:
    to_pass, to_fail = critical_value(ALPHA), critical_value(ALPHA / family)
    return lambda moments: moments.shown_above(-limit, to_pass) or moments.mirrored().shown_above(limit, to_fail)


def _least(enough: Callable[[int], bool], most: int) -> int | None:
    found = bisect_left(range(1, most + 1), True, key=enough) + 1
    return found if found <= most else None
