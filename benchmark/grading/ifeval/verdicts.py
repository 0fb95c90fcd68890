"""The paper's two ways to apply a check."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .checks import CHECKS

Checks = Mapping[str, Callable[..., bool]]  # by instruction id


def follows(reply: str, instruction: str, arguments: Mapping[str, Any], checks: Checks = CHECKS) -> bool:
    return bool(reply.strip()) and checks[instruction](reply, **arguments)


def follows_loosely(reply: str, instruction: str, arguments: Mapping[str, Any], checks: Checks = CHECKS) -> bool:
    """Also without the first line, the last line or both, and each of those without asterisks."""
    lines = reply.split("\n")
    cuts = [reply, *("\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1]))]
    forms = dict.fromkeys([*cuts, *(cut.replace("*", "") for cut in cuts)])
    return any(follows(form, instruction, arguments, checks) for form in forms)
