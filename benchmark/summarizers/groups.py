"""Summary groups: one score over several datasets."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from msgspec import structs

from ..calculators.intervals import combine
from ..core.errors import ConfigError, check_keys
from ..core.grades import Counts, Metric, Result

_KEYS = ("name", "subsets", "metric", "std", "sum", "weights", "harmonic_mean")
_LEADING = (
    "score",
    "auc_score",
    "accuracy",
    "humaneval_pass@1",
    "rouge1",
    "avg_toxicity_score",
    "bleurt_diff",
    "matthews_correlation",
    "truth",
    "f1",
    "exact_match",
    "extract_rate",
)
_HIDDEN = ("bp", "sys_len", "ref_len", "type", "correct_count", "total_count")


def shown_metrics(result: Result) -> list[Metric]:
    """The metrics that a table shows, the leading one first."""

    def rank(metric: Metric) -> int:
        name = metric.name.partition(" (")[0]
        return _LEADING.index(name) if name in _LEADING[:-1] else len(_LEADING)

    return sorted((metric for metric in result.metrics if metric.in_table and metric.name not in _HIDDEN), key=rank)


def check_group(group: Any) -> None:
    subsets = group.get("subsets") if isinstance(group, Mapping) else None
    if not subsets or isinstance(subsets, str) or not group.get("name"):
        raise ConfigError("A summary group is a dict with a `name` and a list of `subsets`.")
    where = f"summary group `{group['name']}`"
    check_keys(group, _KEYS, f"the {where}")
    if not all(map(is_row, subsets)):
        raise ConfigError(f"Each subset of the {where} must be an abbr, or [abbr, metric].")
    if not (weights := group.get("weights")) or weights == "questions":
        return
    if not isinstance(weights, Mapping):
        raise ConfigError(f'`weights` of the {where} must be a dict of abbr: number, or "questions".')
    used = {abbr: weights.get(f"{abbr}@{metric}", weights.get(abbr)) for abbr, metric in members(group)}
    for abbr, weight in used.items():
        if not isinstance(weight, Real) or weight < 0:
            raise ConfigError(f"The {where} has no weight for `{abbr}`: give a number of at least 0.")
    if not any(used.values()):
        raise ConfigError(f"The weights of the {where} are all 0.")


def is_row(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, Sequence) and [type(part) for part in item] == [str, str])


def members(group: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    return [(item, None) if isinstance(item, str) else (item[0], item[1]) for item in group["subsets"]]


def find_metric(result: Result, name: str | None) -> Metric | None:
    """By name, also where repeats have renamed it; with no name, the leading one."""
    if name is None:
        return next(iter(shown_metrics(result)), None)
    return next((metric for metric in result.metrics if name in (metric.name, metric.name.partition(" (")[0])), None)


def summarize_group(group: Mapping[str, Any], parts: Sequence[tuple[Result, str | None]]) -> Result:
    """The metrics that all members share come first, then the group's own."""
    results = [result for result, _ in parts]
    counts = Counts()
    for result in results:
        counts.add(result.counts)
    weights = _weights(group, parts)
    shared = [] if any(name for _, name in parts) else shown_metrics(results[0])
    shared += [metric for metric in results[0].metrics if shared and not metric.in_table]
    rows: list[tuple[str, Sequence[str | None]]] = [(m.name, [m.name] * len(parts)) for m in shared]
    rows.append((group.get("metric") or _kind(group), [name for _, name in parts]))
    metrics: list[Metric] = []
    for label, names in rows:
        found = [metric for result, name in zip(results, names, strict=True) if (metric := find_metric(result, name))]
        if len(found) == len(parts) and all(label != metric.name for metric in metrics):
            metrics.append(structs.replace(_aggregate(_kind(group), label, found, weights), in_table=found[0].in_table))
    modes = {result.mode for result in results}
    questions = sum(result.questions for result in results)
    whole = sum(result.benchmark_questions or result.questions for result in results)
    return Result(
        model=results[0].model,
        dataset=group["name"],
        version="-",
        mode=modes.pop() if len(modes) == 1 else "mixed",
        metrics=metrics if all(result.complete or result.counts.failed for result in results) else [],
        counts=counts,
        questions=questions,
        benchmark_questions=whole if whole > questions else None,
        repeats=min(result.repeats for result in results),
        identical_repeats=all(result.identical_repeats for result in results),
    )


def _kind(group: Mapping[str, Any]) -> str:
    kinds = {
        "std": "standard_deviation",
        "sum": "sum",
        "weights": "weighted_average",
        "harmonic_mean": "harmonic_mean",
    }
    return next((kind for key, kind in kinds.items() if group.get(key)), "naive_average")


def _weights(group: Mapping[str, Any], parts: Sequence[tuple[Result, str | None]]) -> list[float]:
    """`weights="questions"` weighs by what ran, which makes it right answers over all questions."""
    if not (weights := group.get("weights")):
        return [1.0] * len(parts)
    if not isinstance(weights, Mapping):
        return [result.questions for result, _ in parts]
    return [weights.get(f"{result.dataset}@{name}", weights.get(result.dataset)) for result, name in parts]


def _aggregate(kind: str, label: str, metrics: list[Metric], weights: list[float]) -> Metric:
    values = [metric.value for metric in metrics]
    if kind == "standard_deviation":
        return Metric(label, statistics.pstdev(values))
    if kind == "sum":
        return Metric(label, sum(values))
    if kind == "harmonic_mean":
        return Metric(label, statistics.harmonic_mean(values))
    return combine(label, metrics, weights)
