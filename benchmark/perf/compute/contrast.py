"""The difference between two loads, with 95% intervals.

Neighbouring requests share a batch and a queue, so they are not independent. The bootstrap therefore draws
blocks of consecutive requests.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...calculators.intervals import wilson
from ...core.decision import Decision, decide_on_loss
from ..store import Column
from .serving import Distribution, Figures, per_request

_BLOCKS, _FEWEST_REQUESTS, _DRAWS = 10, 10, 200
_ALPHA, _T95 = 0.05, 2.262  # Student's t for 10 blocks
_MORE_REQUESTS = (2, 3, 5, 10, 20, 50, 100)
_STATS = {"TTFT": ("Average", "Median", "P99"), "TPOT": ("Average", "P99"), "E2EL": ("Average", "P99")}
FEWEST_FOR_P99 = 300  # fewer requests hold none of the slowest hundredth more than 5% of the time
_FAILED = "Failed Share"
_RESOLUTION = 0.005  # a relative error that no number of requests removes: the client's own timing

Interval = tuple[float, float] | None


class FigureDifference(Struct):
    metric: str
    unit: str
    a: float
    b: float
    change: float  # B less A: in percent of A, or in points for the failed share
    ci95: Interval
    higher_is_better: bool
    requests: int  # B's

    @property
    def may_miss_the_tail(self) -> bool:
        return self.metric.endswith("P99") and self.requests < FEWEST_FOR_P99

    def decision(self, margin: float, family: int) -> Decision:
        """`family` is how many figures could each fail the gate, so a failure needs a wider interval."""
        if self.ci95 and decide_on_loss(self._loss(_t_value(_ALPHA / family) / _T95), margin) == "fail":
            return "fail"
        return "pass" if self.ci95 and decide_on_loss(self._loss(1), margin) == "pass" else "inconclusive"

    def times_the_requests(self, margin: float, family: int) -> int | None:
        """About how many times as many would settle it. Intervals narrow with the square root."""
        for times in _MORE_REQUESTS if self.ci95 else ():
            narrowed = times**-0.5
            widened = narrowed * _t_value(_ALPHA / family) / _T95
            if self._loss(narrowed)[1] <= margin or self._loss(widened)[0] > margin:
                return times
        return None

    def _loss(self, widening: float) -> tuple[float, float]:
        assert self.ci95
        if self.metric == _FAILED or self.change <= -100:
            low, high = (self.change + widening * (end - self.change) for end in self.ci95)
        else:
            ratio = 100 + self.change
            low, high = (ratio * ((100 + end) / ratio) ** widening - 100 for end in self.ci95)
        return (-high, -low) if self.higher_is_better else (low, high)

    def verdict(self, margin: float) -> str:
        if not self.ci95:
            return "too few requests"
        least, most = self._loss(1)
        if least > margin:
            return "worse"
        if least > 0:
            return "worse, within the margin" if most <= margin else "worse, perhaps within the margin"
        return "better" if most < 0 else "no clear change"


def _t_value(alpha: float) -> float:
    """Student's two-sided critical value for 10 blocks, from the closed form for 9 degrees of freedom."""

    def covered(angle: float) -> float:
        cos = math.cos(angle)
        return 2 / math.pi * (angle + math.sin(angle) * (cos + 2 / 3 * cos**3 + 8 / 15 * cos**5 + 16 / 35 * cos**7))

    step = math.pi / 2 / 2**20
    return 3 * math.tan(step * bisect_left(range(2**20), 1 - alpha, key=lambda steps: covered(steps * step)))


class _Estimate(Struct):
    unit: str
    value: float
    error: float | None  # standard


def differences(a: Figures, b: Figures) -> Iterator[FigureDifference]:
    """For each metric that both measured."""
    of_a, of_b = _estimates(a), _estimates(b)
    for metric, first in of_a.items():
        if not (second := of_b.get(metric)) or not (first.value or metric == _FAILED):
            continue
        if metric == _FAILED:
            change, interval = _in_points(first, second, len(b.requests))
        else:
            change, interval = _in_percent(first, second)
        unit = first.unit
        yield FigureDifference(metric, unit, first.value, second.value, change, interval, "/s" in unit, len(b.requests))


def _in_points(a: _Estimate, b: _Estimate, requests: int) -> tuple[float, Interval]:
    """A bootstrap finds no error where none of B's `requests` failed, however few they were."""
    change, share = b.value - a.value, b.value / 100
    if a.error is None or b.error is None:
        return change, None
    half = _T95 * math.hypot(a.error, b.error)
    most = 100 * wilson(share, share * (1 - share), requests)[1]
    return change, (change - half, max(change + half, most - a.value))


def _in_percent(a: _Estimate, b: _Estimate) -> tuple[float, Interval]:
    """The interval is that of the ratio's logarithm, so it cannot pass -100%."""
    ratio = b.value / a.value
    if a.error is None or b.error is None:
        return 100 * (ratio - 1), None
    factor = math.exp(_T95 * math.hypot(a.error / a.value, b.error / (b.value or 1), _RESOLUTION))
    return 100 * (ratio - 1), (100 * (ratio / factor - 1), 100 * (ratio * factor - 1))


def _estimates(figures: Figures) -> dict[str, _Estimate]:
    requests = figures.requests
    values, order = per_request(requests), np.argsort(requests.end)
    blocks = np.array_split(order, _BLOCKS) if len(order) >= _FEWEST_REQUESTS else []
    picks = np.random.default_rng(0).integers(_BLOCKS, size=(_DRAWS if blocks else 0, _BLOCKS))
    seconds = np.empty(len(order))  # the share of the duration that ends with each request
    seconds[order] = np.diff(requests.end[order], prepend=requests.start.min())
    seconds *= figures.working_time / (seconds.sum() or 1)

    def measure(rows: Column) -> dict[str, tuple[str, float | None]]:
        def rate(amounts: Column) -> float | None:
            return float(amounts[rows].sum() / span) if (span := seconds[rows].sum()) else None

        found: dict[str, tuple[str, float | None]] = {"Request Throughput": ("req/s", rate(requests.success))}
        if figures.tokens("output") is not None:
            found["Output Token Throughput"] = ("token/s", rate(written))
        for name, stats in _STATS.items():
            milliseconds = Distribution(values[name][rows] * 1000)
            found |= {f"{name} {stat}": ("ms", milliseconds.stat(stat)) for stat in stats}
        return found | {_FAILED: ("%", 100 * (1 - float(requests.success[rows].mean())))}

    written = np.nan_to_num(values["OutputTokens"])
    draws = [measure(np.concatenate([blocks[block] for block in picked])) for picked in picks]
    return {
        metric: _Estimate(unit, value, _standard_error([draw[metric][1] for draw in draws]))
        for metric, (unit, value) in measure(order).items()
        if value is not None
    }


def _standard_error(draws: list[float | None]) -> float | None:
    """A bootstrap of so few blocks understates it by a known factor."""
    known = [value for value in draws if value is not None]
    return float(np.std(known)) * (_BLOCKS / (_BLOCKS - 1)) ** 0.5 if known else None
