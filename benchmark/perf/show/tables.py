"""A load's figures as text: AISBench's CSV and JSON, and a line for each load of a run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...store.folder import RunFolder, write_json, write_text
from ...summarizers.tables import Grid, as_csv, as_text
from ..store import Load
from .report import SLO_WORDS, UNITS, LoadReport


def with_unit(name: str, value: Any, digits: int = 4) -> Any:
    if value is None:
        return None
    return f"{round(value, digits)} {UNITS[name]}" if name in UNITS else round(value, digits)


def _cell(value: Any) -> str:
    return "-" if value is None else str(value)


def _number(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def metric_grid(report: LoadReport, digits: int = 4) -> Grid:
    grid = [["Performance Parameters", "Stage", *report.stats, "N"]]
    for name, values in report.metrics.items():
        cells = (with_unit(name, values[stat], 1 if UNITS.get(name) == "ms" else digits) for stat in report.stats)
        grid.append([name, report.stage, *map(_cell, cells), str(values["N"])])
    return grid


def common_grid(report: LoadReport, digits: int = 4) -> Grid:
    rows = ([name, report.stage, _cell(with_unit(name, value, digits))] for name, value in report.common.items())
    return [["Common Metric", "Stage", "Value"], *rows]


def slo_grid(report: LoadReport) -> Grid:
    grid = [["Objective", "Measured", "Result"]]
    for check in report.slo:
        measured = "-" if check.value is None else f"{check.value:.1f} {check.unit}"
        grid.append([check.objective, measured, SLO_WORDS[check.met]])
    return grid


def overview_grid(reports: Sequence[LoadReport], brief: bool = False) -> Grid:
    """`brief` leaves out the columns with no values, and names that are the same on every line."""
    lines = list(map(_overview_line, reports))
    header = list(lines[0])
    if brief:
        cells = {column: {line[column] for line in lines} for column in header}
        header = [name for name, own in cells.items() if own != {"-"} and (name not in header[:2] or len(own) > 1)]
    return [header, *([line[column] for column in header] for line in lines)]


def _concurrency(common: dict[str, Any]) -> str:
    """Under a schedule the lanes are only a cap, and the server's speed decides how many are busy."""
    return _number(common["Concurrency"], 1) if "Request Rate Asked" in common else str(common["Max Concurrency"])


def _overview_line(report: LoadReport) -> dict[str, str]:
    common, metrics = report.common, report.metrics
    return {
        "model": report.model,
        "dataset": report.dataset,
        "concurrency": _concurrency(common),
        "rate asked": _number(common.get("Request Rate Asked"), 2),
        "rate achieved": _number(common.get("Request Rate Achieved"), 2),
        "requests": str(report.samples),
        "failed": str(report.failed),
        "req/s": _number(common["Request Throughput"], 2),
        "output token/s": _number(common["Output Token Throughput"], 1),
        **{
            f"{name} {label} ms": _number(metrics[name][stat], 1)
            for name in ("TTFT", "TPOT", "E2EL")
            for label, stat in (("mean", "Average"), ("p99", "P99"))
        },
        "goodput req/s": _number(common.get("Goodput"), 2),
        "SLO": SLO_WORDS[report.slo_met] if report.slo else "-",
        "score": _number(report.accuracy[0].value if len(report.accuracy) == 1 else None, 2),
        "limit": "client" if report.client_limited else "-",
    }


def write_tables(folder: RunFolder, load: Load, report: LoadReport) -> None:
    write_text(load.file(folder, ".csv"), as_csv(metric_grid(report)))
    common = {name: {report.stage: with_unit(name, value)} for name, value in report.common.items()}
    write_json(load.file(folder, ".json"), common)


def console_text(reports: Sequence[LoadReport]) -> str:
    """The steps of a sweep get one line each; their full tables are in the files."""
    blocks = []
    for report in reports:
        if not report.swept:
            grids = [metric_grid(report), common_grid(report), *([slo_grid(report)] if report.slo else [])]
            blocks += [report.title, *(as_text(grid, "github") for grid in grids), "\n".join(report.notes)]
    if len(reports) > 1 or reports[0].swept:
        blocks.append(", ".join(dict.fromkeys(f"{report.model} on {report.dataset}" for report in reports)))
        blocks.append(as_text(overview_grid(reports, brief=True), "github"))
    steps_of: dict[tuple[str, str], list[str]] = {}
    for report in reports:
        for note in report.notes if report.swept else ():
            steps_of.setdefault((f"{report.model} at {report.swept}", note), []).append(f"{report.level:g}")
    blocks.append("\n".join(f"{what} {', '.join(steps)}: {note}" for (what, note), steps in steps_of.items()))
    return "\n\n".join(filter(None, blocks))
