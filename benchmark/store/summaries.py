"""The JSON summary of any kind of run, and of a comparison, as typed records. They have only the fields in use."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from ..core.decision import Decision

Interval = tuple[float, float]


class Objective(Struct):
    objective: str
    value: float | None
    unit: str
    met: bool | None  # None with too few requests to show it


class Row(Struct, kw_only=True, gc=False):
    """One metric of an accuracy run, or one load of a load test."""

    model: str = ""
    dataset: str = ""
    samples: int = 0
    failed: int = 0
    # Of an accuracy run:
    metric: str = ""
    value: float | None = None
    ci95: Interval | None = None
    version: str = ""
    questions: int = 0
    question_set: str | None = None
    partial: str | None = None
    seconds: float | None = None
    # Of a load test:
    name: str | None = None
    served: str | None = None
    swept: str | None = None
    metrics: dict[str, dict[str, float | None]] | None = None
    common: dict[str, float | None] | None = None
    slo: tuple[Objective, ...] = ()
    slo_doubt: str | None = None
    stopped: str | None = None


class Difference(Struct):
    a: str
    b: str
    dataset: str
    level: str
    score_a: float
    score_b: float
    difference: float
    ci95: Interval
    verdict: str
    decision: Decision | None = None


class LoadChange(Struct):
    metric: str
    change: float
    unit: str


class LoadPair(Struct):
    b: str
    differences: list[LoadChange]
    verdicts: list[str]


class Check(Struct):
    name: str
    status: str
    named: bool = False
    evidence: str = ""
    fix: str = ""
    figures: dict[str, Any] = {}


class Server(Struct):
    abbr: str
    model: str


class Capacity(Struct):
    model: str
    dataset: str
    level: float | None
    text: str


class Gate(Struct):
    decision: Decision | None = None
    conclusion: str = ""
    reasons: list[str] = []


class StoredSummary(Struct, kw_only=True):
    kind: str | None = None
    mode: str | None = None
    complete: bool = True
    errors: list[str] = []
    decision: Decision | None = None
    conclusion: str | None = None
    gate: Gate | None = None
    rows: list[Row] = []
    groups: dict[str, list[str]] = {}
    answered_by: dict[str, str] = {}
    capacity: list[Capacity] = []
    checks: list[Check] = []
    server: Server | None = None
    # Of a comparison; an accuracy run has `comparisons` too, between its models.
    passed: bool | None = None
    comparisons: list[Difference] = []
    loads: list[LoadPair] = []
    run_b: str | None = None
    b: str | None = None  # `run_b` of two load tests

    @property
    def ran_to_its_slo(self) -> bool:
        """Whether it is a load test with an SLO, all of whose loads ended as planned."""
        return bool(self.rows) and all(row.slo and not row.stopped for row in self.rows)

    @property
    def verdict(self) -> Gate:
        if not self.ran_to_its_slo:
            return self.gate or Gate(self.decision, self.conclusion or "")
        if self.errors:  # a missed SLO is one of them
            return Gate("fail", " ".join(self.errors))
        doubts = [row.slo_doubt for row in self.rows if row.slo_doubt and not row.swept]
        doubts += [found.text for found in self.capacity if found.level is None]
        return Gate("inconclusive", " ".join(dict.fromkeys(doubts))) if doubts else Gate("pass", "The SLO is met.")
