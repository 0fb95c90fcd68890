"""How far two runs of one model on the same questions may differ by sampling alone."""

from __future__ import annotations

import math

from ..core.grades import Metric
from .intervals import Z95

ASSUMED_SAMPLES = 4  # where a paper does not say how many it averaged


def sampling_margin(metric: Metric, published: float, ours: int, theirs: int, share: float = 1.0) -> float:
    """The 95% margin, in points, between our mean over `ours` samples a question and theirs.

    How hard the questions are does not enter, since both runs had the same ones. It does when we
    ran only a `share` of them.
    """
    assert metric.questions and metric.variance is not None
    low, span = metric.bounds[0], metric.bounds[1] - metric.bounds[0]
    pooled = ((metric.value * ours + published * theirs) / (ours + theirs) - low) / span
    noise = binomial = pooled * (1 - pooled)  # the most that a question's samples can vary, on average
    if ours > 1 and metric.noise is not None:
        # One imagined question at the bound, so that a lucky run of agreeing repeats claims no certainty.
        noise = (metric.noise * metric.questions + binomial) / (metric.questions + 1)
    variance = noise * (1 / ours + share / theirs) / metric.questions
    variance += (1 - share) * max(0.0, binomial - noise) / metric.questions
    return Z95 * math.sqrt(variance) * span
