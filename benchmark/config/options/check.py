"""The options of checking a deployment."""

from __future__ import annotations

from dataclasses import dataclass, fields

from ...core.errors import ConfigError, suggestion
from .flag import flag, flag_name, number

# In the order that they run: those that may bring a server down come last.
CHECKS = ("stopping", "reasoning", "streaming", "sampling", "tools", "json", "fidelity", "load", "context")
DEFAULT_MAX_KL = 0.01
DEFAULT_CONTEXT_BUDGET = 40_000


@dataclass(frozen=True)
class DeploymentCheck:
    """Checking a deployment (--mode check)"""

    checks: list[str] | None = flag(f"only these: {', '.join(CHECKS)}", nargs="+", metavar="NAME")
    max_kl: float | None = flag(
        f"the most KL from the reference that passes (default: {DEFAULT_MAX_KL})",
        type=number(float, 1e-9, 100),
        metavar="NATS",
    )
    context_budget: int | None = flag(
        f"prompt tokens that the check `context` may send (default: {DEFAULT_CONTEXT_BUDGET})",
        type=number(int, 2000, 20_000_000),
        metavar="TOKENS",
    )

    def validate_check_flags(self, mode: str) -> None:
        given = [each.name for each in fields(DeploymentCheck) if getattr(self, each.name) is not None]
        if given and mode != "check":
            raise ConfigError(f"{flag_name(given[0])} needs --mode check.")
        for name in self.checks or ():
            if name not in CHECKS:
                hint = suggestion(str(name), CHECKS) or f" Choose from: {', '.join(CHECKS)}."
                raise ConfigError(f"There is no check `{name}`.{hint}")
