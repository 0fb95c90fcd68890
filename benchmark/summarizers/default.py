"""Chooses the rows of the summary, and adds the groups."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError
from ..core.grades import Result
from ..core.registry import SUMMARIZERS
from .groups import check_group, find_metric, is_row, members, shown_metrics, summarize_group
from .summary import Summary


@SUMMARIZERS.register_module()
class DefaultSummarizer:
    def __init__(
        self,
        attr: str = "accuracy",
        dataset_abbrs: Sequence[Any] | None = None,
        summary_groups: Sequence[dict[str, Any]] = (),
        prompt_db: Any = None,
    ) -> None:
        self.dataset_abbrs, self.summary_groups = dataset_abbrs, summary_groups
        if isinstance(dataset_abbrs, str) or not all(map(is_row, dataset_abbrs or ())):
            raise ConfigError("`dataset_abbrs` must be a list, each item an abbr or [abbr, metric].")
        for group in summary_groups:
            check_group(group)

    def summarize(self, stamp: str, titles: dict[str, str], results: Sequence[Result], subsets: bool) -> Summary:
        """With `subsets`, a group covers the members that ran. Otherwise it needs them all."""
        summary = Summary(stamp, titles, {}, list(dict.fromkeys(result.dataset for result in results)), [])
        for result in results:
            for part in (*result.parts, result):
                summary.results[part.model, part.dataset] = part
            if result.benchmark_questions:
                summary.coverage[result.dataset] = f"{result.questions:,} of {result.benchmark_questions:,} questions"
        for group in self.summary_groups:
            for model in titles:
                self._add_group(summary, group, model, subsets)
        summary.lines = self._lines(summary)
        return summary

    def _add_group(self, summary: Summary, group: dict[str, Any], model: str, subsets: bool) -> None:
        wanted, name = members(group), group["name"]
        parts = [(result, metric) for abbr, metric in wanted if (result := summary.results.get((model, abbr)))]
        if not parts or name in summary.datasets:
            return
        result = summarize_group(group, parts)
        summary.groups[name] = [part.dataset for part, _ in parts]
        if len(parts) < len(wanted):
            summary.coverage[name] = f"{len(parts)} of {len(wanted)} subsets"
            result = result if subsets else structs.replace(result, metrics=[])
        elif any(part.dataset in summary.coverage for part, _ in parts):
            summary.coverage[name] = f"{result.questions:,} questions, a part of each subset"
        summary.results[model, name] = result

    def _lines(self, summary: Summary) -> list[tuple[str, str | None]]:
        by_dataset: dict[str, list[Result]] = {}
        for (_, dataset), result in summary.results.items():
            by_dataset.setdefault(dataset, []).append(result)
        lines: list[tuple[str, str | None]] = []
        for item in by_dataset if self.dataset_abbrs is None else self.dataset_abbrs:
            dataset, name = (item, None) if isinstance(item, str) else item
            results = by_dataset.get(dataset, [])
            if self.dataset_abbrs is None:
                metrics = [metric for result in results for metric in shown_metrics(result)]
            else:
                metrics = [metric for result in results if (metric := find_metric(result, name))]
            lines += [(dataset, found) for found in dict.fromkeys(metric.name for metric in metrics) or [None]]
        return lines
