"""Whether two models differ on the same questions. The question is the unit, however often it was asked."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from .moments import Moments

ALPHA = 0.05
_MOST_COUNTED_EXACTLY = 200  # differing questions; the normal curve is close beyond that
_GRID = 240  # steps up to the largest difference; most numbers of repeats divide it


class Differences:
    """B's score less A's, fed one question at a time. Scores run from 0 to 1."""

    def __init__(self) -> None:
        self.questions = 0
        self._weight = self._squared_weight = self._sum_a = self._sum_b = 0.0
        self._gaps: Counter[float] = Counter()  # the weighted differences other than 0
        self._shuffled_variance = 0.0  # of their sum, if each question's samples were dealt out afresh
        self._noise = 0.0
        self._uneven = False

    def add(self, a: Sequence[float], b: Sequence[float]) -> float:
        """The scores of one question's samples. Returns their difference."""
        mean_a, mean_b = sum(a) / len(a), sum(b) / len(b)
        self.questions += 1
        self._weight += 1
        self._squared_weight += 1
        self._sum_a += mean_a
        self._sum_b += mean_b
        gap = 0.0 if mean_a == mean_b else round(mean_b - mean_a, 12)  # rounding errors are no flips
        if gap:
            self._gaps[gap] += 1
        if len(a) > 1 and len(b) > 1:
            self._noise += _squared_error(a, mean_a) + _squared_error(b, mean_b)
        if len(a) == len(b):
            self._shuffled_variance += gap * gap
        else:
            both = [*a, *b]
            mean = sum(both) / len(both)
            spread = sum((score - mean) ** 2 for score in both) / (len(both) - 1)
            self._shuffled_variance += spread * (1 / len(a) + 1 / len(b))
            self._uneven = True
        return gap

    def absorb(self, other: Differences, weight: float = 1.0) -> None:
        self.questions += other.questions
        self._weight += weight * other._weight
        self._squared_weight += weight**2 * other._squared_weight
        self._sum_a += weight * other._sum_a
        self._sum_b += weight * other._sum_b
        for gap, count in other._gaps.items():
            self._gaps[weight * gap] += count
        self._shuffled_variance += weight**2 * other._shuffled_variance
        self._noise += weight**2 * other._noise
        self._uneven |= other._uneven

    @property
    def means(self) -> tuple[float, float]:
        return self._sum_a / self._weight, self._sum_b / self._weight

    @property
    def flips(self) -> tuple[int, int]:
        """On how many questions B did better, and on how many worse."""
        better = sum(count for gap, count in self._gaps.items() if gap > 0)
        return better, self._gaps.total() - better

    @property
    def gaps(self) -> Counter[float]:
        """How many questions had each difference, 0 included."""
        return self._gaps + Counter({0.0: self.questions - self._gaps.total()})

    @property
    def moments(self) -> Moments:
        square = max(_squares(self._gaps), self._shuffled_variance) / self._squared_weight
        return Moments(self._weight**2 / self._squared_weight, (self._sum_b - self._sum_a) / self._weight, square)

    @property
    def noise(self) -> float:
        """The part of the mean square that comes from chance between a question's samples."""
        return self._noise / self._squared_weight

    def p_value(self) -> float:
        """Two-sided."""
        p = _sign_flip(self._gaps)
        if self._uneven and self._shuffled_variance:
            # One sample against the mean of many is lopsided even between equal models, which signs alone
            # would take for a difference. So it must also stand out when the samples are dealt out afresh.
            p = max(p, _normal(abs(self._sum_b - self._sum_a), self._shuffled_variance))
        return p

    def interval(self, p: float) -> tuple[float, float]:
        """95%. Its end moves to 0 where it would contradict the test's `p`."""
        low, high = self.moments.interval(ALPHA)
        if p >= ALPHA:
            return min(low, 0.0), max(high, 0.0)
        return (max(low, 0.0), high) if self._sum_b > self._sum_a else (low, min(high, 0.0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false alarm among them stays within the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[place] * (len(p_values) - rank))
        corrected[place] = min(1.0, highest)
    return corrected


def _sign_flip(gaps: Counter[float]) -> float:
    """The chance of so large a sum, if each difference could as well have had the other sign."""
    if not gaps:
        return 1.0
    count, largest = gaps.total(), max(map(abs, gaps))
    steps = {gap: max(1, round(_GRID * abs(gap) / largest)) for gap in gaps}
    unit = math.gcd(*steps.values())
    gained, lost = (sum(steps[gap] // unit * n for gap, n in gaps.items() if gap * sign > 0) for sign in (1, -1))
    if gained + lost == count:
        return _mcnemar(gained, lost)
    if count > _MOST_COUNTED_EXACTLY:
        distance = abs(sum(gap * n for gap, n in gaps.items())) - largest * unit / _GRID
        return _normal(max(0.0, distance), _squares(gaps))
    # One long integer serves as a polynomial: its k-th digit counts the ways for the positive steps to add up to k.
    digit, ways = count + 1, 1
    tail = (1 << digit * (min(gained, lost) + 1)) - 1
    for gap in gaps.elements():
        ways = (ways + (ways << digit * (steps[gap] // unit))) & tail
    return min(1.0, 2 * (ways % ((1 << digit) - 1)) / (1 << count))  # the remainder is the sum of the digits


def _mcnemar(gained: int, lost: int) -> float:
    """The exact test: twice the binomial tail."""
    count, fewer = gained + lost, min(gained, lost)
    ways = math.lgamma(count + 1) - math.lgamma(fewer + 1) - math.lgamma(count - fewer + 1)
    term, tail = math.exp(ways - count * math.log(2)), 0.0
    for k in range(fewer, -1, -1):
        tail += term
        term *= k / (count - k + 1)
    return 1.0 if abs(gained - lost) <= 1 else 2 * tail


def _normal(distance: float, variance: float) -> float:
    return math.erfc(distance / math.sqrt(2 * variance))


def _squared_error(scores: Sequence[float], mean: float) -> float:
    return sum((score - mean) ** 2 for score in scores) / (len(scores) - 1) / len(scores)


def _squares(gaps: Counter[float]) -> float:
    return sum(gap * gap * count for gap, count in gaps.items())
