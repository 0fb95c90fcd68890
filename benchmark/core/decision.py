"""What a gate or a check concludes. Too little evidence is never a pass."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

Decision = Literal["pass", "fail", "inconclusive"]
EXIT_STATUS: dict[Decision, int] = {"pass": 0, "fail": 1, "inconclusive": 3}
CHECK_ADVICE = "To look for a fault in the deployment, run: ais_bench --mode check --url [REFERENCE] SERVER"


def decide_on_loss(interval: tuple[float, float] | None, allowed: float) -> Decision:
    """Holds the interval of a loss, where less is better, against the most that is allowed."""
    if interval is None:
        return "inconclusive"
    least, most = interval
    if least > allowed:
        return "fail"
    return "pass" if most <= allowed else "inconclusive"


def overall(decisions: Iterable[Decision]) -> Decision:
    """One failure fails the whole. It passes only if there are parts, and each of them passes."""
    found = set(decisions)
    if "fail" in found:
        return "fail"
    return "pass" if found == {"pass"} else "inconclusive"
