"""What a run has to say, before it takes the form of a table, a JSON file or a page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..core.grades import Metric, Result
from ..core.redaction import redact
from .causes import answered_by

FORMAT = 1


@dataclass
class Summary:
    stamp: str
    titles: dict[str, str]  # model abbr -> column title
    results: dict[tuple[str, str], Result]  # by model and dataset; categories and groups too
    datasets: list[str]  # those that were run: no categories, no groups
    lines: list[tuple[str, str | None]]  # the table's rows: dataset and metric
    groups: dict[str, list[str]] = field(default_factory=dict)  # the members that each group covers
    coverage: dict[str, str] = field(default_factory=dict)  # dataset or group -> how it is partial
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    verdicts: list[dict[str, Any]] = field(default_factory=list)
    ranking: dict[str, Any] | None = None
    comparisons: list[dict[str, Any]] = field(
        default_factory=list
    )  # between models, between prompts, or with --against
    gate: dict[str, Any] | None = None  # with --margin or --min-score
    costs: dict[str, float] = field(default_factory=dict)
    judge_costs: dict[str, float] = field(default_factory=dict)  # of judging each model's answers
    seconds: float | None = None  # of this invocation
    finish_command: str | None = None

    def run_results(self, model: str) -> list[Result]:
        return [result for dataset in self.datasets if (result := self.results.get((model, dataset)))]

    @property
    def answered_by(self) -> dict[str, str]:
        """By each model's abbr, its name in the replies."""
        return {model: ", ".join(names) for model in self.titles if (names := answered_by(self.run_results(model)))}

    @property
    def complete(self) -> bool:
        ran = [result for model in self.titles for result in self.run_results(model)]
        return bool(ran) and not self.errors and all(result.complete for result in ran)

    def cell(self, model: str, dataset: str, name: str | None) -> tuple[Result | None, Metric | None]:
        result = self.results.get((model, dataset))
        return result, next((metric for metric in result.metrics if metric.name == name), None) if result else None

    def as_json(self) -> dict[str, Any]:
        rows = [
            self._row(result, metric)
            for result in self.results.values()
            for metric in result.metrics or [None]  # type: ignore[list-item]
        ]
        content = {"format": FORMAT, "complete": self.complete, "stamp": self.stamp, "rows": rows}
        content["confusion"] = [
            {"model": result.model, "dataset": result.dataset, "matrix": result.confusion}
            for result in self.results.values()
            if result.confusion
        ]
        content |= {name: self.gate and self.gate[name] for name in ("decision", "conclusion", "margin")}
        names = (
            "gate",
            "answered_by",
            "groups",
            "notes",
            "verdicts",
            "ranking",
            "comparisons",
            "costs",
            "judge_costs",
            "seconds",
            "finish_command",
        )
        return content | {name: getattr(self, name) for name in names} | {"errors": list(map(redact, self.errors))}

    def _row(self, result: Result, metric: Metric | None) -> dict[str, Any]:
        value = round(metric.value, 2) if metric else None
        final = result.complete and metric is not None
        return {
            "dataset": result.dataset,
            "version": result.version,
            "model": result.model,
            "metric": metric.name if metric else "accuracy",
            "mode": result.mode,
            "value": value if final else None,
            "ci95": [round(end, 2) for end in metric.ci95] if final and metric and metric.ci95 else None,
            **({"provisional": value} if result.counts.failed else {}),
            "questions": result.questions,
            **({"question_set": result.question_set} if result.question_set else {}),
            **msgspec.to_builtins(result.counts),
            **({"user_model": result.user_model} if result.user_model else {}),
            "partial": self.coverage.get(result.dataset),
        }
