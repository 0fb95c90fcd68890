"""The metrics of a load, under AISBench's names. Times are in seconds, and what was not measured is None or NaN."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.errors import ConfigError, RunError
from ...core.registry import PERF_METRIC_CALCULATORS
from ..store import Column, Load, Requests

DEFAULT_STATS = ("Average", "Min", "Max", "Median", "P75", "P90", "P99")
LATENCIES = ("E2EL", "TTFT", "TPOT", "ITL")
METRICS = (*LATENCIES, "InputTokens", "OutputTokens", "OutputTokenThroughput")
_NAMED_PERCENTILES = {"Min": 0.0, "Median": 50.0, "Max": 100.0}
_STAT = re.compile(r"Average|Min|Max|Median|P[1-9]\d?(?:\.\d+)?")


def per_request(requests: Requests) -> dict[str, Column]:
    """A value for each request; NaN where it failed. Here `ITL` is the request's mean gap between chunks."""
    e2el = np.where(requests.success, requests.end - requests.start, np.nan)
    ttft = np.where(requests.success, requests.first - requests.start, np.nan)
    output = np.where(requests.success, requests.output_tokens, np.nan)
    decoding = np.where(requests.chunks > 1, e2el - ttft, np.nan)  # one chunk shows no pace
    shown = output - requests.hidden_tokens  # hidden reasoning is generated before the first chunk
    return {
        "E2EL": e2el,
        "TTFT": ttft,
        "TPOT": decoding / np.where(shown > 1, shown - 1, np.nan),
        "ITL": decoding / np.maximum(requests.chunks - 1, 1),
        "InputTokens": np.where(requests.success, requests.input_tokens, np.nan),
        "OutputTokens": output,
        "OutputTokenThroughput": output / e2el,
    }


def chunk_gaps(requests: Requests) -> Column:
    """The gaps between chunks, pooled. Single precision, since there may be a hundred million."""
    streams = requests.where(requests.success & (requests.chunks > 1))
    gaps, filled = np.empty(int((streams.chunks - 1).sum()), np.float32), 0
    for arrivals in streams.arrivals():
        gaps[filled : filled + len(arrivals) - 1] = arrivals[1:] - arrivals[:-1]
        filled += len(arrivals) - 1
    return gaps[:filled]


class Distribution:
    def __init__(self, values: Column) -> None:
        """Sorts `values` in place."""
        values.sort()
        self._values = values[: np.searchsorted(values, values.dtype.type("nan"))]

    def __len__(self) -> int:
        return len(self._values)

    def percentile(self, percent: float) -> float:
        """With linear interpolation."""
        below, part = divmod((len(self) - 1) * percent / 100, 1)
        low, high = (float(self._values[min(int(below) + step, len(self) - 1)]) for step in (0, 1))
        return low + (high - low) * part

    def stat(self, name: str) -> float | None:
        if not len(self):
            return None
        if name == "Average":
            return float(self._values.mean(dtype=float))
        return self.percentile(_NAMED_PERCENTILES[name] if name in _NAMED_PERCENTILES else float(name[1:]))


@dataclass(frozen=True)
class Figures:
    """One stage of one load."""

    stage: str
    requests: Requests
    window: tuple[float, float]
    distributions: dict[str, Distribution]
    seconds_at_server: float  # of all successful requests, within the window
    work_done: float  # successful requests, each by the share of its time that lies within the window

    @property
    def duration(self) -> float:
        return self.window[1] - self.window[0]

    @property
    def working_time(self) -> float:
        """How long its requests take at the window's pace. They count whole, though a window cuts through some."""
        return self.duration * self.successes / self.work_done if self.work_done and self.successes else self.duration

    @property
    def successes(self) -> int:
        return int(self.requests.success.sum())

    @property
    def concurrency(self) -> float | None:
        """The mean number of successful requests at the server. Waiting in the client does not count."""
        return self.seconds_at_server / self.duration if self.duration > 0 else None

    @property
    def achieved_rate(self) -> float | None:
        """Of conversations, whose later turns follow no schedule."""
        sent = self.requests.sent[self.requests.turn_id == 0]
        return (len(sent) - 1) / span if len(sent) and (span := float(np.ptp(sent))) else None

    @property
    def prefill_throughput(self) -> float | None:
        ttft = per_request(self.requests)["TTFT"]
        timed = ~np.isnan(ttft + self.requests.input_tokens)
        return float(self.requests.input_tokens[timed].sum() / ttft[timed].sum()) if timed.any() else None

    def tokens(self, kind: str) -> int | None:
        """A sum over some of the requests would understate the total. Servers omit a cached count of 0."""
        counts = getattr(self.requests, f"{kind}_tokens")[self.requests.success]
        unknown = np.isnan(counts)
        return None if unknown.all() or (unknown.any() and kind != "cached") else int(np.nansum(counts))

    def per_second(self, amount: float | None) -> float | None:
        return amount / self.working_time if amount is not None and self.duration > 0 else None


@PERF_METRIC_CALCULATORS.register_module()
class DefaultPerfMetricCalculator:
    """Measures the whole load. A subclass measures a part by overriding `select`."""

    stage = "total"

    def __init__(self, stats_list: Sequence[str] | None = None) -> None:
        self.stats = list(dict.fromkeys(stats_list or DEFAULT_STATS))
        for name in self.stats:
            if not (isinstance(name, str) and _STAT.fullmatch(name)):
                raise ConfigError(f"`stats_list` takes Average, Min, Max, Median and P1 to P99, not `{name}`.")

    def select(self, load: Load, requests: Requests) -> tuple[Requests, tuple[float, float]]:
        """The requests of the stage, and when it began and ended."""
        return requests, (float(requests.start.min()), float(requests.end.max()))

    def measure(self, load: Load, requests: Requests) -> Figures:
        staged, window = self.select(load, requests)
        within = (requests.end.clip(*window) - requests.sent.clip(*window))[requests.success]
        whole = (requests.end - requests.sent)[requests.success]
        work_done = float(np.divide(within, whole, out=np.ones_like(whole), where=whole > 0).sum())
        requests = staged
        values = per_request(requests) | {
            "ITL": chunk_gaps(requests),
            "ClientLag": requests.sent - requests.ready,
            "LaneWait": np.maximum(requests.ready - requests.start, 0),
        }
        distributions = {name: Distribution(each) for name, each in values.items()}
        return Figures(self.stage, requests, window, distributions, float(within.sum()), work_done)


@PERF_METRIC_CALCULATORS.register_module()
class StablePerfMetricCalculator(DefaultPerfMetricCalculator):
    """From the second start that fills every lane to the last moment that all are full."""

    stage = "stable"

    def select(self, load: Load, requests: Requests) -> tuple[Requests, tuple[float, float]]:
        times = np.concatenate([requests.end, requests.ready])
        order = np.argsort(times, kind="stable")  # at a tie, ends come first
        busy = np.cumsum(np.where(order < len(requests), -1, 1))
        full = np.flatnonzero(busy >= load.concurrency)
        if len(full) < 2:
            raise RunError(
                f"{load.model} on {load.name} has no stable stage, which begins when {load.concurrency} requests are "
                f"under way for the second time (the most was {busy.max()}). Send more requests, lower --batch-size "
                "or use --pressure."
            )
        opens, closes = float(times[order[full[1]]]), float(times[order[full[-1] + 1]])
        return requests.where((requests.ready >= opens) & (requests.ready < closes)), (opens, closes)
