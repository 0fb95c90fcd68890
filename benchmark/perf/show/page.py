"""The page of a load test. What it draws is reduced here, so its size does not grow with the load."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...core.redaction import redact
from ...store.folder import RunFolder, write_json
from ...summarizers.report.shell import write_page
from ...summarizers.terminal import Grid
from ..compute.serving import LATENCIES, Figures
from ..store import Column, Load, Requests
from .report import LoadReport
from .tables import common_grid, metric_grid, overview_grid, slo_grid

SCRIPT = Path(__file__).with_name("loads.js")
_PERCENTILES = (*range(0, 99, 2), 99, 99.5, 99.9, 100)
_FEWEST_BINS, _MOST_BINS, _TIMELINE_REQUESTS = 20, 100, 300
_PLAIN_COLUMNS = ("model", "dataset", "concurrency", "rate asked", "output token/s", "TTFT p99 ms", "SLO")


def drawing(load: Load, report: LoadReport, figures: Figures, requests: Requests) -> dict[str, Any]:
    """`requests` is the whole load, of which `figures` may cover a stage."""
    bins = int(np.clip(len(requests) // 20, _FEWEST_BINS, _MOST_BINS))
    edges = np.linspace(0, max(float(requests.end.max()), 1e-6), bins + 1)
    width, openings = edges[1], requests.turn_id == 0

    def per_second(moments: Column) -> list[float]:
        return _rounded(np.histogram(moments, edges)[0] / width)

    tokens = _tokens_by_bin(requests, edges)
    return {
        "report": report,
        "about": _about(load),
        "tables": {"metrics": metric_grid(report, 1), "common": common_grid(report, 2), "slo": slo_grid(report)},
        "percentiles": {
            name: [[percent, round(values.percentile(percent) * 1000, 3)] for percent in _PERCENTILES]
            for name in LATENCIES
            if len(values := figures.distributions[name])
        },
        "window": figures.window if figures.stage != "total" else None,
        "seconds": _rounded(edges[:-1] + width / 2),
        "tokens": None if tokens is None else _rounded(tokens / width),
        "due": per_second(requests.start[openings]) if load.scheduled else None,
        "sent": per_second(requests.sent[openings]),
        "succeeded": per_second(requests.end[requests.success]),
        "failed": None if requests.success.all() else per_second(requests.end[~requests.success]),
        "at_server": _rounded(_mean_between(requests.sent, requests.end, edges)),
        "waiting": _rounded(_mean_between(requests.start, requests.sent, edges)) if load.scheduled else None,
        "timeline": _timeline(requests),
    }


def _rounded(values: Column) -> list[Any]:
    return list(values.round(4).tolist())


def _about(load: Load) -> str:
    pace = {
        "none": "each lane sends its next request as soon as it is free",
        "pressure": "pressure, with every lane kept busy",
        "rate": f"{load.rate or 0:g} requests a second",
        "ramp": "a rate that ramps",
        "trace": "requests at their timestamps",
    }
    lanes = f"at most {load.concurrency:,} at once" if load.scheduled else f"{load.concurrency:,} lanes"
    where = f"{load.settings.get('model') or load.model} at {load.address}"
    return f"{where} · {lanes} · {pace[load.pacing]} · {load.workers} worker(s)"


def _mean_between(begins: Column, ends: Column, edges: Column) -> Column:
    """How many of these spans are open in each bin, on average."""

    def seconds_since(moments: Column) -> Column:
        moments = np.sort(moments)
        before = np.searchsorted(moments, edges)
        return np.asarray(before * edges - np.concatenate([[0], moments.cumsum()])[before])

    return np.asarray(np.diff(seconds_since(begins) - seconds_since(ends)) / edges[1])


def _tokens_by_bin(requests: Requests, edges: Column) -> Column | None:
    """A reply's tokens are spread over its chunks; those of a whole reply count when it ends."""
    done = requests.where(requests.success)
    if not len(done) or np.isnan(done.output_tokens).any():
        return None
    whole, streams = done.where(done.chunks == 0), done.where(done.chunks > 0)
    tokens = np.histogram(whole.end, edges, weights=whole.output_tokens)[0].astype(float)
    for group in _groups(zip(streams.arrivals(), streams.output_tokens / streams.chunks, strict=False), 256):
        arrivals, each = zip(*group, strict=True)
        bins = np.minimum((np.concatenate(arrivals) / edges[1]).astype(int), len(tokens) - 1)
        tokens += np.bincount(bins, np.repeat(each, list(map(len, arrivals))), len(tokens))
    return tokens


def _groups(items: Iterator[Any], size: int) -> Iterable[list[Any]]:
    return iter(lambda: list(islice(items, size)), [])


def _timeline(requests: Requests) -> list[list[Any]]:
    """An even sample in the order of starting: position, start, sent, first content, end, and cause of failure."""
    order = np.argsort(requests.start, kind="stable")
    places = np.unique(np.linspace(0, len(order) - 1, _TIMELINE_REQUESTS).astype(int))
    shown = requests.where(order[places])
    times = map(_rounded, (shown.start, shown.sent, shown.first, shown.end))
    return [list(row) for row in zip(places.tolist(), *times, shown.cause, strict=True)]


def _plain_figures(reports: Sequence[LoadReport]) -> Grid:
    header, *rows = overview_grid(reports, brief=True)
    kept = [place for place, name in enumerate(header) if name in _PLAIN_COLUMNS]
    return [[row[place] for place in kept] for row in (header, *rows)]


def write_run_page(
    path: Path, title: str, drawings: Sequence[dict[str, Any]], verdicts: Sequence[Any] = (), errors: Sequence[str] = ()
) -> None:
    """`errors` are why the run does not pass, such as a missed SLO."""
    reports = [each["report"] for each in drawings]
    title += f": {', '.join(dict.fromkeys(report.served or report.model for report in reports))}"
    errors = list(map(redact, errors))
    data = {"loads": drawings, "overview": overview_grid(reports, brief=True), "verdicts": verdicts, "errors": errors}
    plain = [*errors, *(verdict["text"] for verdict in verdicts), _plain_figures(reports)]
    write_page(path, title, data, [SCRIPT], plain=plain)


def write_load_pages(folder: RunFolder, load: Load, drawn: dict[str, Any]) -> None:
    """Under AISBench's file names."""
    title = drawn["report"].title
    write_run_page(load.file(folder, "_plot.html"), title, [drawn])
    if load.scheduled:
        rates = {key: drawn[key] for key in ("seconds", "due", "sent")}
        write_json(load.file(folder, "_rps_distribution_plot.json"), rates)
        for ending, data in (("", rates | {"sent": None}), ("_with_actual_rps", rates)):
            write_page(load.file(folder, f"_rps_distribution_plot{ending}.html"), title, {"rates": data}, [SCRIPT])
