"""`--min-score`: a gate on one run, which holds each benchmark's pooled score against a fixed one."""

from __future__ import annotations

import math
from collections.abc import Iterator

from msgspec import structs

from ..calculators.intervals import Z95, combine, wilson
from ..calculators.moments import critical_value
from ..calculators.paired import ALPHA
from ..core.decision import CHECK_ADVICE, Decision, overall
from ..core.grades import Metric
from .gate_text import Gate
from .groups import find_metric
from .model_run import benchmarks
from .summary import Summary

_CONCLUSIONS: dict[Decision, str] = {
    "pass": "PASS: every benchmark's score is shown to be at least {}.",
    "fail": "FAIL: a score is shown to be below {}.",
    "inconclusive": "INCONCLUSIVE: a score is shown neither to reach {} nor to be below it.",
}


def min_score_gate(summary: Summary, least: float, with_margin: Gate | None) -> Gate:
    """With a margin too, both must pass."""
    scores = dict(_pooled_scores(summary))
    gate = Gate(decision="inconclusive", conclusion="", min_score=least)
    decisions: list[Decision] = []
    for name, metric in scores.items():
        if not (metric and metric.ci95):
            decisions.append("inconclusive")
            gate.reasons.append(f"{name} has no final score with an interval.")
            continue
        decisions.append(_decide(metric, least, len(scores)))
        reason = f"{name}: {metric.value:.2f} ({metric.ci95[0]:.2f} to {metric.ci95[1]:.2f}), pooled over questions."
        if decisions[-1] == "inconclusive" and (more := _more_questions(metric, least, len(scores))):
            gate.more_questions = max(more, gate.more_questions or 0)
            reason += f" About {more:,} more questions would settle it."
        gate.reasons.append(reason)
    gate.decision = overall([*decisions, "pass" if summary.complete else "inconclusive"])
    gate.conclusion = _CONCLUSIONS[gate.decision].format(f"{least:g}")
    if gate.decision == "fail":
        gate.reasons.append(CHECK_ADVICE)
    return _both(gate, with_margin) if with_margin else gate


def _both(gate: Gate, with_margin: Gate) -> Gate:
    """The conclusion is that of the gate which decides. The other's follows, without its leading verdict."""
    decision = overall([gate.decision, with_margin.decision])
    first, second = (gate, with_margin) if gate.decision == decision else (with_margin, gate)
    reasons = [*first.reasons, f"Also: {second.conclusion.partition(': ')[2]}", *second.reasons]
    return structs.replace(
        first, reasons=list(dict.fromkeys(reasons)), margin=with_margin.margin, min_score=gate.min_score
    )


def _pooled_scores(summary: Summary) -> Iterator[tuple[str, Metric | None]]:
    for model, title in summary.titles.items():
        results = {result.dataset: result for result in summary.run_results(model)}
        for name, datasets in benchmarks(list(results), summary.groups).items():
            members = [results[dataset] for dataset in datasets]
            metrics = [metric for result in members if result.complete and (metric := find_metric(result, None))]
            sizes = [float(result.questions) for result in members]
            # A run that stopped early has no intervals, and pooling must not make one up.
            is_final = len(metrics) == len(members) and all(metric.ci95 for metric in metrics)
            yield f"{title} on {name}", combine(name, metrics, sizes) if is_final else None


def _on_unit_scale(metric: Metric, value: float) -> float:
    low, high = metric.bounds
    return (value - low) / (high - low)


def _decide(metric: Metric, least: float, family: int) -> Decision:
    assert metric.ci95 and metric.questions and metric.variance is not None
    mean, bar = min(1.0, max(0.0, _on_unit_scale(metric, metric.value))), _on_unit_scale(metric, least)
    # Partial scores that hardly vary give a narrow interval, though so few questions can miss the rare zeros.
    if metric.ci95[0] >= least and mean * ALPHA ** (1 / metric.questions) >= bar:
        return "pass"
    _, most = wilson(mean, metric.variance, metric.questions, critical_value(ALPHA / family))
    return "fail" if most < bar else "inconclusive"


def _more_questions(metric: Metric, least: float, family: int) -> int | None:
    mean, bar = _on_unit_scale(metric, metric.value), _on_unit_scale(metric, least)
    if math.isclose(mean, bar) or not 0 < bar < 1:
        return None
    z = Z95 if mean > bar else critical_value(ALPHA / family)
    return max(1, math.ceil(z * z * bar * (1 - bar) / (mean - bar) ** 2 - (metric.questions or 0)))
