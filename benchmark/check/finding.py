"""What a check concludes, and the replies that show it."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

from ..core.decision import Decision
from ..core.messages import as_messages
from ..core.replies import Reply
from ..core.tools import shown_calls
from .store import Probe

Status = Literal["pass", "fail", "cannot measure", "skipped"]
_DECISIONS: dict[Status, Decision] = {"pass": "pass", "fail": "fail"}
_WORST_FIRST: tuple[Status, ...] = ("fail", "cannot measure", "pass", "skipped")
_LONGEST_QUOTE, _LONGEST_EXAMPLE = 60, 2000


class Example(Struct, frozen=True):
    prompt: str
    replies: dict[str, str]  # by how each was asked

    @classmethod
    def of(cls, probe: Probe, **replies: Reply) -> Example:
        prompt = _ends(as_messages(probe.prompt)[-1].text)
        return cls(prompt, {label: _ends(_described(reply)) for label, reply in replies.items()})


class Finding(Struct):
    status: Status
    evidence: str
    fix: str = ""
    examples: list[Example] = []
    figures: dict[str, Any] = {}
    name: str = ""
    named: bool = False  # in --checks

    @property
    def decision(self) -> Decision | None:
        """None if it has no say in the exit status."""
        if self.status == "skipped" and not self.named:
            return None
        return _DECISIONS.get(self.status, "inconclusive")


def combined(parts: list[Finding]) -> Finding:
    """One finding for a check that has several parts: the worst of them speak for it."""
    status = next(status for status in _WORST_FIRST if any(part.status == status for part in parts))
    worst = parts if status == "pass" else [part for part in parts if part.status == status]
    return Finding(
        status,
        " ".join(part.evidence for part in worst),
        " ".join(part.fix for part in worst if part.fix),
        [example for part in worst for example in part.examples],
    )


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…")


def _described(reply: Reply) -> str:
    lines = [f"[reasoning] {reply.reasoning}"] if reply.reasoning else []
    lines.append(reply.text)
    if reply.message.tool_calls:
        lines.append(f"[tool calls] {shown_calls(reply.message.tool_calls)}")
    return "\n".join([*lines, f"[finish reason] {reply.finish_reason or reply.error}"])


def _ends(text: str) -> str:
    half = _LONGEST_EXAMPLE // 2
    return text if len(text) <= _LONGEST_EXAMPLE else f"{text[:half]} […] {text[-half:]}"
