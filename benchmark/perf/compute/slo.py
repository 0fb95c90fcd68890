"""Service-level objectives: whether a load meets them, and its goodput."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import ConfigError
from .serving import Figures, per_request

_LATENCY = re.compile(
    r"(ttft|tpot|itl|e2el)(?::(p[1-9]\d?(?:\.\d+)?|average|avg|mean|median|max))?(<=?)(\d*\.?\d+)(ms|s)"
)
_FAILED = re.compile(r"failed(<=?)(\d*\.?\d+)%")


@dataclass(frozen=True)
class Objective:
    text: str
    metric: str  # a latency's name, or "failed"
    stat: str
    bound: float  # seconds, or a share of the requests
    inclusive: bool

    def holds(self, value: Any) -> Any:
        return value <= self.bound if self.inclusive else value < self.bound

    @property
    def fewest_requests(self) -> int:
        """A p99 allows one request in 100 to be slower, which fewer than 100 cannot show."""
        if not self.stat.startswith("P"):
            return 1
        return math.ceil(round(100 / (100 - float(self.stat[1:])), 6))

    def measure(self, figures: Figures) -> float | None:
        if self.metric == "failed":
            return _share(1 - figures.successes / len(figures.requests))
        return figures.distributions[self.metric].stat(self.stat)


@dataclass(frozen=True)
class Verdict:
    checks: list[tuple[Objective, float | None, bool]]  # with the measured value, and whether it holds
    good: int  # requests that succeeded within every bound

    @property
    def met(self) -> bool:
        return all(holds for _, _, holds in self.checks)


def _share(value: float) -> float:
    """Without the noise of floats, so that 1 failure in 10 is neither above nor below 10%."""
    return round(value, 12)


def parse_slo(words: Iterable[str]) -> list[Objective]:
    """Unless the words allow some failures, an SLO allows none."""
    text = re.sub(r"\s*(<=?)\s*|\s+(?=(?:ms|s)\b|%)", lambda match: match[1] or "", " ".join(words).lower())
    objectives = [_objective(word) for word in text.replace(",", " ").split()]
    if objectives and all(objective.metric != "failed" for objective in objectives):
        objectives.append(_objective("failed<=0%"))
    return objectives


def _objective(word: str) -> Objective:
    if match := _FAILED.fullmatch(word):
        return Objective(word, "failed", "", _share(float(match[2]) / 100), match[1] == "<=")
    if not (match := _LATENCY.fullmatch(word)):
        raise ConfigError(
            f"--slo cannot read `{word}`. Write it in quotes, like 'ttft:p99<500ms tpot:mean<40ms failed<1%'. "
            "The latencies are ttft, tpot, itl and e2el, in ms or s."
        )
    metric, stat, sign, amount, unit = match.groups()
    stat = "Average" if stat in ("avg", "mean") else (stat or "p99").title()
    return Objective(word, metric.upper(), stat, float(amount) / (1000 if unit == "ms" else 1), sign == "<=")


def judge(objectives: Sequence[Objective], figures: Figures) -> Verdict:
    """An objective that could not be measured is not met."""
    requests, checks = figures.requests, []
    values, good = per_request(requests), requests.success.copy()
    for objective in objectives:
        value = objective.measure(figures)
        checks.append((objective, value, value is not None and bool(objective.holds(value))))
        if objective.metric != "failed":
            too_short = (requests.chunks == 1) & np.isnan(values[objective.metric])  # for a gap between tokens
            good &= objective.holds(values[objective.metric]) | too_short
    return Verdict(checks, int(good.sum()))
