"""The figures of any kind of run as one kind of record, and which of them lead."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from ...store.manifest import Manifest, PairRecord
from ...store.summaries import Row, StoredSummary
from ...summarizers.model_run import benchmarks

LEADING_LOAD_FIGURES = ("Output Token Throughput", "TTFT P99")
_COPIED = ("model", "dataset", "metric", "value", "version", "questions", "samples", "failed", "partial")


class Score(Struct, frozen=True, kw_only=True, gc=False):
    """One figure of one model."""

    model: str  # its abbr
    served: str  # the model that answered, where that is known; else the abbr
    dataset: str  # a dataset, a category or a group; a load's name; a check's name
    metric: str
    value: float | None  # None while it is incomplete, or where it was not measured
    ci95_low: float | None = None
    ci95_high: float | None = None
    version: str | None = None
    questions: int | None = None
    samples: int | None = None
    failed: int = 0
    partial: str | None = None  # how it covers less than the benchmark
    leading: bool = False  # a headline figure
    series: str | None = None  # of a leading figure: those that share it may be compared


def _key(*facts: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(facts, order="deterministic")).hexdigest()[:12]


def accuracy_scores(summary: StoredSummary, manifest: Manifest, only_leading: bool) -> Iterator[Score]:
    firsts: dict[str, dict[str, Row]] = {}
    for row in summary.rows:
        firsts.setdefault(row.model, {}).setdefault(row.dataset, row)
    for model, first in firsts.items():
        series = _series(first, summary, manifest)
        served = summary.answered_by.get(model) or served_name(manifest, model)
        for row in map(first.__getitem__, series) if only_leading else summary.rows:
            if row.model != model:
                continue
            low, high = row.ci95 or (None, None)
            own = series.get(row.dataset) if row is first[row.dataset] else None
            copied = {name: getattr(row, name) for name in _COPIED}
            yield Score(**copied, served=served, ci95_low=low, ci95_high=high, leading=bool(own), series=own)


def served_name(manifest: Manifest, model: str) -> str:
    names = (_asked_model(manifest, record) for record in manifest.pairs.get(model, {}).values())
    return next(names, None) or model


def _asked_model(manifest: Manifest, record: PairRecord) -> str | None:
    return manifest.settings.get(record.settings, {}).get("model")


def _series(first: dict[str, Row], summary: StoredSummary, manifest: Manifest) -> dict[str, str]:
    """By each benchmark's leading row, a hash of all that must be the same for two scores to measure one thing."""
    asked = manifest.pairs.get(next(iter(first.values())).model, {})
    ungrouped = [name for name in first if name not in summary.groups]
    datasets = [name for name in ungrouped if name in asked or not _is_category(name, ungrouped)]
    groups = tuple((name, tuple(members)) for name, members in summary.groups.items())
    judged = tuple(f"{name}-" for name in asked if name not in first)  # their scores are under NAME-JUDGE
    found = {}
    for benchmark, members in _benchmarks(tuple(datasets), groups).items():
        leader = _leader(benchmark, first)
        for name, parts in [(leader, members)] if leader else [(member, [member]) for member in members]:
            found[name] = _key(
                name, first[name].metric, [_basis(first[part], manifest, judged) for part in sorted(parts)]
            )
    return found


def _basis(row: Row, manifest: Manifest, judged: tuple[str, ...]) -> list[Any]:
    """What one dataset's score rests on, beside the model."""
    basis: list[Any] = [row.dataset, row.version, row.questions, row.samples, row.question_set]
    if record := manifest.pair(row.model, row.dataset):
        basis += [record.data_sha256, _asked_model(manifest, record) if row.dataset.startswith(judged) else None]
    return basis


def _is_category(name: str, others: Sequence[str]) -> bool:
    return any(name.startswith(f"{other}_") for other in others)


@lru_cache(maxsize=64)  # a history holds the same few many times
def _benchmarks(datasets: tuple[str, ...], groups: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, list[str]]:
    return benchmarks(datasets, dict(groups))


def _leader(benchmark: str, first: dict[str, Row]) -> str | None:
    """A part of a benchmark is led by its pooled score. None for a group that lacks members, and so has no score."""
    pooled = first.get(f"{benchmark}-weighted")
    row = pooled if pooled and pooled.partial else first.get(benchmark)
    return row.dataset if row and (row.value is not None or row.failed or row.version != "-") else None


def load_scores(summary: StoredSummary, described: dict[tuple[str, str], dict[str, Any]]) -> Iterator[Score]:
    """`described` has each load's own file, by model and name."""
    for row in summary.rows:
        load = described.get((row.model, row.name or ""), {})
        settings = dict(load.get("settings") or {})
        served = settings.pop("model", None) or row.model
        shape = [load.get(name) for name in ("concurrency", "pacing", "rate", "prompts", "calculator")]
        statistics = {f"{name} {stat}": v for name, stats in (row.metrics or {}).items() for stat, v in stats.items()}
        for metric, value in ((row.common or {}) | statistics).items():
            leading = metric in LEADING_LOAD_FIGURES
            yield Score(
                model=row.model,
                served=served,
                dataset=row.name or row.dataset,
                metric=metric,
                value=value,
                samples=row.samples,
                failed=row.failed,
                partial=row.stopped,
                leading=leading,
                series=_key(row.name, metric, shape, settings) if leading and not row.stopped else None,
            )


def check_scores(summary: StoredSummary) -> Iterator[Score]:
    """Each check has its own reference, so none is part of a series."""
    for check in summary.checks:
        for metric, value in check.figures.items():
            if summary.server and isinstance(value, int | float):
                low, high = check.figures.get(f"{metric}_ci95") or (None, None)
                yield Score(
                    model=summary.server.abbr,
                    served=summary.server.model,
                    dataset=check.name,
                    metric=metric,
                    value=value,
                    ci95_low=low,
                    ci95_high=high,
                    leading=metric == "kl",
                )
