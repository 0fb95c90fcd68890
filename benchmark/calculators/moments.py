"""Tango's score test for a paired difference, from the mean and the mean square of the differences.

It judges a supposed difference by the variance that would go with it. So it stays honest where few or no
questions flipped, which is where an interval from the observed variance would pass a gate too easily.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from .bisection import last_ruled_out


def critical_value(alpha: float) -> float:
    """Two-sided."""
    return -NormalDist().inv_cdf(alpha / 2)


@dataclass(frozen=True)
class Moments:
    """Of differences that run from -1 to 1."""

    size: float
    mean: float
    square: float

    def mirrored(self) -> Moments:
        return replace(self, mean=-self.mean)

    def shown_above(self, value: float, z: float) -> bool:
        return self.mean > value and self.size * (self.mean - value) ** 2 > z * z * self._variance_if(value)

    def interval(self, alpha: float) -> tuple[float, float]:
        z = critical_value(alpha)
        return self._lower_end(z), -self.mirrored()._lower_end(z)

    def _lower_end(self, z: float) -> float:
        return last_ruled_out(lambda value: self.shown_above(value, z), -1.0, self.mean)

    def _variance_if(self, true: float) -> float:
        """Partial scores count as whole flips with the same moments.

        Small losses lose the variance which that adds. Small gains keep it: it is that of the few whole losses which
        would outweigh them, and which a sample can easily miss.
        """
        flipped = max(self.square, abs(self.mean))
        worse = (flipped - self.mean) / 2
        linear = (2 - self.mean) * true - flipped
        likeliest_worse = (math.sqrt(max(0.0, linear**2 + 8 * worse * true * (1 - true))) - linear) / 4
        variance = 2 * likeliest_worse + true * (1 - true)
        if self.mean < 0:
            variance -= flipped - self.square
        return max(variance, self.square - self.mean**2)
