"""An end of a confidence interval, as the last value that its test rules out."""

from __future__ import annotations

from collections.abc import Callable

_HALVINGS = 30


def last_ruled_out(rules_out: Callable[[float], bool], ruled_out: float, possible: float) -> float:
    for _ in range(_HALVINGS):
        middle = (ruled_out + possible) / 2
        if rules_out(middle):
            ruled_out = middle
        else:
            possible = middle
    return ruled_out
