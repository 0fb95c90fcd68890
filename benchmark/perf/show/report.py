"""The figures of one load as plain data. Every table and page is made from this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ..compute.serving import LATENCIES, METRICS, Figures
from ..compute.slo import Objective, judge
from ..store import Accuracy, Load

UNITS = {
    **dict.fromkeys(LATENCIES, "ms"),
    **dict.fromkeys(("Benchmark Duration", "Client Lag Average", "Client Lag P99", "Lane Wait Average"), "ms"),
    **dict.fromkeys(("Request Throughput", "Request Rate Asked", "Request Rate Achieved", "Goodput"), "req/s"),
    **{f"{kind} Token Throughput": "token/s" for kind in ("Prefill", "Input", "Output", "Total")},
    "OutputTokenThroughput": "token/s",
}
SLO_WORDS = {True: "met", False: "missed", None: "inconclusive"}
_ALWAYS = ("Average", "Median", "P90", "P99")  # a sweep's table and page use them, whatever `stats_list` is


class Check(Struct):
    objective: str
    value: float | None
    unit: str
    met: bool | None
    metric: str
    stat: str
    bound: float  # in the same unit


class LoadReport(Struct, kw_only=True):
    """A row of the JSON summary. Values are in the `UNITS` of their names, and None where not measured."""

    model: str
    served: str | None = None  # the model's name on its server
    dataset: str
    name: str
    stage: str
    swept: str | None
    level: float
    samples: int  # of the whole load, whatever the stage
    failed: int
    failures: dict[str, int]
    stats: list[str]
    metrics: dict[str, dict[str, Any]]  # by metric, then statistic or `N`
    common: dict[str, Any]
    slo: list[Check] = []
    slo_met: bool | None = None  # None with no SLO, or with too few requests to show it
    slo_doubt: str | None = None  # says so
    accuracy: list[Accuracy] = []
    client_limited: bool = False
    stopped: str | None = None
    notes: list[str] = []

    @property
    def title(self) -> str:
        return f"{self.model} on {self.name}"


def in_units(name: str, value: float | None) -> float | None:
    return value * 1000 if value is not None and UNITS.get(name) == "ms" else value


def load_report(
    load: Load, figures: Figures, stats: Sequence[str], slo: Sequence[Objective], failures: dict[str, int], samples: int
) -> LoadReport:
    metrics: dict[str, dict[str, Any]] = {}
    for name in METRICS:
        values = figures.distributions[name]
        streams = int((figures.requests.success & (figures.requests.chunks > 1)).sum())
        metrics[name] = {stat: in_units(name, values.stat(stat)) for stat in (*stats, *_ALWAYS)}
        metrics[name]["N"] = streams if name == "ITL" else len(values)
    report = LoadReport(
        model=load.model,
        served=load.settings.get("model"),
        dataset=load.dataset,
        name=load.name,
        stage=figures.stage,
        swept=load.swept,
        level=load.level,
        samples=samples,
        failed=sum(failures.values()),
        failures=failures,
        stats=list(stats),
        metrics=metrics,
        common={name: in_units(name, value) for name, value in _common(load, figures).items()},
        accuracy=load.accuracy,
        stopped=load.stopped,
    )
    if slo:
        verdict = judge(slo, figures)
        report.slo_met, report.common["Goodput"] = verdict.met and not load.stopped, figures.per_second(verdict.good)
        for objective, value, holds in verdict.checks:
            met: bool | None = holds
            if holds and figures.successes < objective.fewest_requests:
                met = None
                if report.slo_met:
                    sizes = f"at least {objective.fewest_requests:,} requests, not {figures.successes:,}"
                    report.slo_met, report.slo_doubt = None, f"{objective.text} needs {sizes}. Send more."
            unit, factor = ("%", 100) if objective.metric == "failed" else ("ms", 1000)
            measured, bound = None if value is None else value * factor, objective.bound * factor
            report.slo.append(Check(objective.text, measured, unit, met, objective.metric, objective.stat, bound))
    return report


def _common(load: Load, figures: Figures) -> dict[str, Any]:
    read, written, lag = figures.tokens("input"), figures.tokens("output"), figures.distributions["ClientLag"]
    common = {
        "Benchmark Duration": figures.duration,
        "Total Requests": len(figures.requests),
        "Failed Requests": len(figures.requests) - figures.successes,
        "Success Requests": figures.successes,
        "Concurrency": figures.concurrency,
        "Max Concurrency": load.concurrency,
        "Request Throughput": figures.per_second(figures.successes),
        "Total Input Tokens": read,
        "Prefill Token Throughput": figures.prefill_throughput,
        "Total Generated Tokens": written,
        "Input Token Throughput": figures.per_second(read),
        "Output Token Throughput": figures.per_second(written),
        "Total Token Throughput": None if read is None or written is None else figures.per_second(read + written),
        "Total Cached Tokens": figures.tokens("cached"),
        "Client Lag Average": lag.stat("Average"),
        "Client Lag P99": lag.stat("P99"),
    }
    if load.scheduled:
        common["Request Rate Asked"], common["Request Rate Achieved"] = load.rate, figures.achieved_rate
        common["Lane Wait Average"] = figures.distributions["LaneWait"].stat("Average")
    return common
