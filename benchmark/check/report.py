"""What a check found, as text, JSON, Markdown and a page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..core.decision import EXIT_STATUS, Decision, overall
from ..core.redaction import without_keys
from ..store.folder import RunFolder, write_json, write_text
from ..summarizers.report.shell import write_page
from ..summarizers.tables import as_markdown
from ..summarizers.terminal import folded, printable
from ..workflows.command import CommandResult
from .finding import Finding
from .store import Record

_PAGE = [Path(__file__).with_name(name) for name in ("page.js", "page.css")]


class Side(Struct):
    """A server, and what it was asked."""

    abbr: str
    model: str
    address: str
    requests: int
    output_tokens: int
    saved_in: str | None

    @classmethod
    def of(cls, record: Record, saved_in: RunFolder | None = None) -> Side | None:
        if not (known := record.identity()):
            return None
        replies = record.replies
        model = next((reply.model for reply in replies if reply.model), known.model)
        tokens = round(sum(reply.estimated_tokens for reply in replies))
        return cls(known.abbr, model, known.address, len(replies), tokens, str(saved_in.root) if saved_in else None)

    def __str__(self) -> str:
        cost = f"{self.requests} requests, {self.output_tokens:,} output tokens"
        return f"{self.model} at {self.address} ({f'saved in {self.saved_in}' if self.saved_in else cost})"


@dataclass(frozen=True)
class CheckSummary:
    stamp: str
    server: Side | None  # None if it was never reached
    reference: Side | None
    checks: list[Finding]
    errors: list[str]

    @property
    def decision(self) -> Decision:
        return overall(each.decision for each in self.checks if each.decision)

    @property
    def conclusion(self) -> str:
        names = [each.name for each in self.checks if each.decision == self.decision]
        what = {"pass": "passed", "fail": "failed", "inconclusive": "could not be measured"}[self.decision]
        return f"{self.decision.upper()}: {', '.join(names)} {what}." if names else "INCONCLUSIVE: no check applies."

    def sides(self) -> list[list[str]]:
        return [[role, str(side)] for role, side in (("Server", self.server), ("Reference", self.reference)) if side]

    def as_json(self) -> dict[str, Any]:
        data = {"kind": "check", "decision": self.decision, "conclusion": self.conclusion, "complete": not self.errors}
        return dict(msgspec.json.decode(without_keys(msgspec.json.encode(data | vars(self)))))


def publish(folder: RunFolder, summary: CheckSummary, finish: str) -> CommandResult:
    """`finish` is the command that would complete the run."""
    data, page = summary.as_json(), folder.summary(summary.stamp, ".html")
    write_json(page.with_suffix(".json"), data)
    write_text(page.with_suffix(".md"), _markdown(summary))
    title = f"Check of {summary.server.model}" if summary.server else "Check"
    plain = [summary.conclusion, *(f"{each.name}: {each.status}. {each.evidence}" for each in summary.checks)]
    write_page(page, title, data | {"sides": summary.sides()}, _PAGE, plain=plain)
    lines = (
        [folded(printable(line)) for line in _console_lines(summary)]
        if summary.server and summary.server.requests
        else []
    )
    if summary.errors:
        lines.append(f"To finish: {finish}")
    text = "\n".join([*lines, f"Report: {page} (and .md, .json)"])
    status = 1 if summary.errors else EXIT_STATUS[summary.decision]
    return CommandResult(text, data | {"report": str(page)}, summary.errors, status)


def _console_lines(summary: CheckSummary) -> Iterator[str]:
    for role, side in summary.sides():
        yield f"{role}: {side}"
    yield ""
    width = max([8, *(len(each.status) for each in summary.checks)])
    for each in summary.checks:
        yield f"{each.name:<10} {each.status:<{width}} {each.evidence}"
        if each.fix:
            yield f"    Fix: {each.fix}"
    yield from ("", summary.conclusion)


def _markdown(summary: CheckSummary) -> str:
    rows = [[each.name, each.status, each.evidence, each.fix] for each in summary.checks]
    about = [*summary.sides(), *(["Error", error] for error in summary.errors)]
    tables = [[["check", "result", "evidence", "usual fix"], *rows], [["", "details"], *about]]
    return "\n".join([f"**{summary.conclusion}**\n", *map(as_markdown, tables)])
