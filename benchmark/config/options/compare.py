"""The options of comparisons and gates."""

from __future__ import annotations

from dataclasses import dataclass

from .flag import flag, number


@dataclass(frozen=True)
class Comparison:
    """Comparisons and gates"""

    compare: list[str] | None = flag("pair two runs question by question", nargs=2, metavar=("RUN_A", "RUN_B"))
    against: str | None = flag("pair this run with a stored one, which is the reference", metavar="RUN")
    margin: float | None = flag(
        "a gate: exit 0 if B is shown to be at most this much worse, 1 if more, else 3; percent for load tests",
        type=number(float, 0, 100),
        metavar="POINTS",
    )
    min_score: float | None = flag(
        "a gate on one run: exit 0 if each benchmark is shown to reach this, 1 if not, else 3",
        type=number(float, 0, 100),
        metavar="SCORE",
    )
