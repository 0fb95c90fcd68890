"""The summary as text: AISBench's three files, and the console's fuller table."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from ..core.grades import Metric, Result
from ..store.folder import RunFolder, write_json, write_text
from .summary import Summary
from .terminal import Grid as Grid
from .terminal import console_table, fits, folded, printable

_COUNTS = ("samples", "failed", "truncated", "rejected", "unparsed")
_MERGED, _LEGEND = "F/T/R/U", "F/T/R/U: failed, truncated, rejected and unparsed samples."
_NUMBER = re.compile(r"-|-?\d[\d.]*(?: \(\d+/\d+\))?")


def spreadsheet_cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text


def as_csv(grid: Grid) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([map(spreadsheet_cell, row) for row in grid])
    return text.getvalue()


def markdown_text(text: str) -> str:
    """Escaped, so that it stays text."""
    return re.sub(r"[|<\[`\\]", r"\\\g<0>", printable(text))


def as_markdown(grid: Grid) -> str:
    header, *rows = [list(map(markdown_text, row)) for row in grid]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def as_text(grid: Grid, style: str = "simple") -> str:
    header, *rows = [[printable(cell) for cell in row] for row in grid]
    return tabulate(rows, header, tablefmt=style, disable_numparse=True)


def _value(result: Result | None, metric: Metric | None, provisional: bool) -> str:
    if result and metric and result.complete:
        tally = {each.name: round(each.value) for each in result.metrics if each.name.endswith("_count")}
        counted = "correct_count" in tally and "total_count" in tally
        return f"{metric.value:.2f}" + (f" ({tally['correct_count']}/{tally['total_count']})" if counted else "")
    return f"{metric.value:.2f} (provisional)" if provisional and metric and result and result.counts.failed else "-"


def _total_count(results: Sequence[Result]) -> str:
    totals = (metric.value for result in results for metric in result.metrics if metric.name == "total_count")
    return next((f"{total:.0f}" for total in totals), "-")


def _version(summary: Summary, result: Result) -> str:
    """The files have no notes, so a score over a part of its benchmark is marked here."""
    wholes = (whole for whole in summary.run_results(result.model) if any(part is result for part in whole.parts))
    if next(wholes, result).dataset not in summary.coverage:
        return result.version
    return "partial" if result.version == "-" else f"{result.version} (partial)"


def score_grid(summary: Summary, models: Sequence[str], provisional: bool = False) -> Grid:
    counted = _total_count(list(summary.results.values())) != "-"
    grid = [
        [
            "dataset",
            "version",
            "metric",
            "mode",
            *(["total_count"] if counted else []),
            *map(summary.titles.__getitem__, models),
        ]
    ]
    for dataset, name in summary.lines:
        cells = [summary.cell(model, dataset, name) for model in models]
        results = [result for result, _ in cells if result]
        described = [_version(summary, results[0]), name or "-", results[0].mode] if results else ["-"] * 3
        values = [_value(result, metric, provisional) for result, metric in cells]
        grid.append([dataset, *described, *([_total_count(results)] if counted else []), *values])
    return grid


def _detailed_grid(summary: Summary, model: str) -> Grid:
    header, *rows = score_grid(summary, [model], provisional=True)
    grid = [[*header, "95% interval", *_COUNTS]]
    for row, (dataset, name) in zip(rows, summary.lines, strict=True):
        result, metric = summary.cell(model, dataset, name)
        if result and (metric or not result.metrics):
            interval = "{:.1f} to {:.1f}".format(*metric.ci95) if result.complete and metric and metric.ci95 else "-"
            grid.append([*row, interval, *(str(getattr(result.counts, count)) for count in _COUNTS)])
    return grid


def _narrowing(grids: list[Grid], datasets: list[str]) -> Iterator[list[Grid]]:
    """The grids, then ever narrower forms of them. What those leave out is in the files."""
    yield grids
    yield (grids := list(map(_with_counts_merged, grids)))
    yield (grids := [[[name, metric, *rest] for name, _version, metric, _mode, *rest in grid] for grid in grids])
    if len(datasets) > 1 and (shared := os.path.commonprefix(datasets).rpartition("_")[0]):  # noqa: RUF071
        short = {name: "…" + name.removeprefix(shared + "_") for name in datasets}
        yield [[[short.get(name, name), *rest] for name, *rest in grid] for grid in grids]


def _with_counts_merged(grid: Grid) -> Grid:
    header, *rows = grid
    if tuple(header[-len(_COUNTS) :]) != _COUNTS:
        return grid
    return [[*header[:-4], _MERGED], *([*row[:-4], "/".join(row[-4:])] for row in rows)]


def console_text(summary: Summary) -> str:
    """Each model with its intervals and counts; then, if there are several, side by side."""
    whole = [_detailed_grid(summary, model) for model in summary.titles]
    if len(summary.titles) > 1:
        whole.append(score_grid(summary, list(summary.titles), provisional=True))
    for grids in _narrowing(whole, summary.datasets):
        if all(map(fits, grids)):
            break
    notes = ([_LEGEND] if grids is not whole else []) + summary.notes
    return "\n\n".join([*map(console_table, grids), "\n".join(map(folded, notes))]).rstrip()


def write_tables(folder: RunFolder, summary: Summary) -> None:
    grid = score_grid(summary, list(summary.titles))
    raw = "".join(
        f"{'-' * 31}\nModel: {title}\n"
        + "".join(
            f"{result.dataset}: { {metric.name: metric.value for metric in result.metrics if result.complete} }\n"
            for result in summary.run_results(model)
        )
        for model, title in summary.titles.items()
    )
    sections = {
        "tabulate": as_text(grid) + "\n",
        "csv": as_csv(grid),
        "markdown": as_markdown(grid),
        "raw": raw,
    }
    fenced = (f"{name} format\n{'^' * 128}\n{text}{'$' * 128}\n" for name, text in sections.items())
    write_text(
        folder.summary(summary.stamp, ".txt"), "\n".join([summary.stamp, *fenced, *(f"{n}\n" for n in summary.notes)])
    )
    write_text(folder.summary(summary.stamp, ".csv"), sections["csv"])
    write_text(folder.summary(summary.stamp, ".md"), sections["markdown"])
    write_json(folder.summary(summary.stamp, ".json"), summary.as_json())
