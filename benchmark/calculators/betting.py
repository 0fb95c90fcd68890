"""A test of paired differences that stays valid however often it is looked at, and wherever the run stops.

A gambler bets, question by question, that the mean difference is above some value. If it is not, the game is at
best fair, and the chance that the wealth ever grows 40 times is at most 1 in 40 (Ville's inequality). See
Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting". The questions must come in a
random order.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from .bisection import last_ruled_out

Gaps = Mapping[float, int]  # how many questions had each difference, from -1 to 1

# The share of the wealth that is staked -> the part of the capital that plays so. The best stake is about the gap over
# the variance, which is not known in advance. Most goes to the usual case: 2 points, where a tenth of the answers flip.
_STAKES = {0.07: 1 / 6, 0.17: 1 / 2, 0.4: 1 / 6, 0.85: 1 / 6}


def log_wealth(gaps: Gaps, above: float) -> float:
    """The evidence that the mean is more than `above`."""
    if above <= -1:
        return math.inf
    logs = [
        math.log(part) + sum(count * math.log1p(stake * (gap - above) / (1 + above)) for gap, count in gaps.items())
        for stake, part in _STAKES.items()
    ]
    best = max(logs)
    return best + math.log(sum(math.exp(each - best) for each in logs))


def mirrored(gaps: Gaps) -> Gaps:
    return {-gap: count for gap, count in gaps.items()}


def shown_above(gaps: Gaps, value: float, alpha: float) -> bool:
    """`alpha` is two-sided, as an interval's is."""
    return log_wealth(gaps, value) >= math.log(2 / alpha)


def p_value(gaps: Gaps) -> float:
    """Two-sided, against a mean of 0."""
    evidence = max(0.0, log_wealth(gaps, 0), log_wealth(mirrored(gaps), 0))
    return min(1.0, 2 * math.exp(-evidence))


def interval(gaps: Gaps, alpha: float) -> tuple[float, float]:
    """The means that no bet has ruled out."""
    return _lower_end(gaps, alpha), -_lower_end(mirrored(gaps), alpha)


def _lower_end(gaps: Gaps, alpha: float) -> float:
    return last_ruled_out(lambda value: shown_above(gaps, value, alpha), -1.0, 1.0)
