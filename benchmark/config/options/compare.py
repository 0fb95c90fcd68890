"""The options of comparing two runs."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.errors import ConfigError
from .flag import flag, number


@dataclass(frozen=True)
class Comparison:
    """Comparing two runs"""

    compare: list[str] | None = flag("pair two runs question by question", nargs=2, metavar=("RUN_A", "RUN_B"))
    against: str | None = flag("pair this run with a stored one, which is the reference", metavar="RUN")
    margin: float = flag(
        "exit 1 only when B is significantly worse by more than this; percent for load tests (default: 0)",
        default=0.0,
        type=number(float, 0, 100),
        metavar="POINTS",
    )

    def __post_init__(self) -> None:
        if self.margin and not self.compare:  # the run would look like a gate, and never fail
            raise ConfigError("--margin works only with --compare RUN_A RUN_B.")
