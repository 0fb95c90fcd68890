"""What replies cost, by a model config's `prices`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from ..core.replies import Usage

PriceKind = Literal["input", "cached_input", "output"]
Prices = Mapping[PriceKind, float]


def cost(usage: Usage, prices: Prices) -> float:
    """Prices are for a million tokens."""
    fresh, cached = prices.get("input", 0), usage.cached_tokens or 0
    prompts = ((usage.input_tokens or 0) - cached) * fresh + cached * prices.get("cached_input", fresh)
    return (prompts + (usage.output_tokens or 0) * prices.get("output", 0)) / 1e6
