"""Means over questions, with 95% intervals."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..core.grades import Metric

Z95 = 1.959964


def wilson(mean: float, variance: float, questions: float, z: float = Z95) -> tuple[float, float]:
    """Wilson's interval for a mean of scores between 0 and 1.

    Right-or-wrong scores give the usual interval. Averaged repeats vary less between questions, which
    counts as more questions; the added 1 keeps that modest when there are few, or all score alike.
    """
    size = questions * (mean * (1 - mean) * questions + 1) / (variance * questions + 1)
    centre = (mean + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * math.sqrt(mean * (1 - mean) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    return max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half))


def mean_metric(
    name: str,
    value: float,
    variance: float,
    questions: float,
    noise: float | None,
    bounds: tuple[float, float],
) -> Metric:
    low, span = bounds[0], bounds[1] - bounds[0]
    lower, upper = wilson(min(1.0, max(0.0, (value - low) / span)), variance, questions)
    return Metric(name, value, (low + lower * span, low + upper * span), questions, variance, noise, bounds)


class Mean:
    """A weighted mean, fed one question at a time."""

    def __init__(self, bounds: tuple[float, float] = (0, 100)) -> None:
        self.bounds = bounds
        self._weight = self._squared_weight = self._sum = self._squares = 0.0
        self._noise: float | None = 0.0

    def add(self, value: float, weight: float = 1.0, noise: float | None = None) -> None:
        """`noise` is the variance between the question's repeats, in the value's own units."""
        self._weight += weight
        self._squared_weight += weight * weight
        self._sum += weight * value
        self._squares += weight * value * value
        self._noise = None if noise is None or self._noise is None else self._noise + weight * noise

    def metric(self, name: str) -> Metric | None:
        if not self._weight:
            return None
        value, scale = self._sum / self._weight, (self.bounds[1] - self.bounds[0]) ** 2
        variance = max(0.0, self._squares / self._weight - value * value) / scale
        noise = None if self._noise is None else self._noise / self._weight / scale
        return mean_metric(name, value, variance, self._weight**2 / self._squared_weight, noise, self.bounds)


def combine(name: str, metrics: Sequence[Metric], weights: Sequence[float]) -> Metric:
    """The weighted mean of several datasets' metrics, as one weighted sample of their questions."""
    shares = [weight / sum(weights) for weight in weights]
    value = math.fsum(share * metric.value for share, metric in zip(shares, metrics, strict=True))
    bounds = metrics[0].bounds
    variance = inverse_size = 0.0
    noise: float | None = 0.0
    for share, metric in zip(shares, metrics, strict=True):
        if metric.variance is None or not metric.questions or metric.bounds != bounds:
            return Metric(name, value)
        variance += share * (metric.variance + ((metric.value - value) / (bounds[1] - bounds[0])) ** 2)
        inverse_size += share**2 / metric.questions
        noise = None if noise is None or metric.noise is None else noise + share**2 * metric.noise / metric.questions
    return mean_metric(name, value, variance, 1 / inverse_size, noise and noise / inverse_size, bounds)
