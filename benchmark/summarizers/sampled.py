"""The summary of a run that asked only some questions: each benchmark's pooled score, marked as a sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from ..core.grades import Result
from ..store.manifest import Manifest, Selected
from .groups import find_metric
from .summary import Summary


def _by_pooled_row(selection: Mapping[str, Selected]) -> dict[str, dict[str, Selected]]:
    found: dict[str, dict[str, Selected]] = {}
    for dataset, part in selection.items():
        name, at, prompt = part.benchmark.partition("@")  # a second prompt's rows end in @2
        row = dataset if part.benchmark == dataset else f"{name.removesuffix('-weighted')}-weighted{at}{prompt}"
        found.setdefault(row, {})[dataset] = part
    return found


def with_pooled_groups(summarizer: dict[str, Any], selection: Mapping[str, Selected]) -> dict[str, Any]:
    """Gives each sampled benchmark a `-weighted` group, which stands although the sample leaves subjects out."""
    pooled = {
        row: {"name": row, "subsets": asked, "weights": "questions"}
        for row, parts in _by_pooled_row(selection).items()
        if row not in parts and (asked := [dataset for dataset, part in parts.items() if part.asked])
    }
    groups = [pooled.pop(group["name"], group) for group in summarizer.get("summary_groups") or ()]
    return summarizer | {"summary_groups": [*groups, *pooled.values()]}


def mark_samples(summary: Summary, manifest: Manifest) -> None:
    """Call it once the other notes are written: a sample is not a run that fell short."""
    for row, parts in _by_pooled_row(manifest.selection).items():
        asked, whole = sum(part.asked for part in parts.values()), sum(part.of for part in parts.values())
        size = f"{asked:,} of {whole:,} questions"
        summary.coverage[row] = f"a sample of {size}" if manifest.at_random else f"the reference's {size}"
        for model, title in summary.titles.items():
            result = summary.results.get((model, row))
            metric = find_metric(result, None) if result and result.complete else None
            if not (manifest.at_random and metric and metric.ci95):
                continue
            if manifest.early_stop:
                summary.notes.append(
                    f"{title} on {row}: {metric.value:.2f} on the {size} before the stop. "
                    "It leans towards the verdict, so it has no interval."
                )
            else:
                summary.notes.append(
                    f"{title} on {row}: {metric.value:.2f} on a random sample of {size}. "
                    f"On all of them, expect {metric.ci95[0]:.1f} to {metric.ci95[1]:.1f} (95% interval)."
                )
    if manifest.early_stop:
        summary.results = {key: _without_intervals(result) for key, result in summary.results.items()}


def _without_intervals(result: Result) -> Result:
    """An interval for a fixed number of questions does not hold when the scores chose that number."""
    return structs.replace(result, metrics=[structs.replace(metric, ci95=None) for metric in result.metrics])
