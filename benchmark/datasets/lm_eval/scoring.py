"""Grades one document with the task's own filters and metrics."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from numbers import Real
from types import SimpleNamespace
from typing import Any

from ...core.grades import Grade, Row
from ...core.replies import Transcript
from ...openicl.icl_evaluator.icl_base_evaluator import TranscriptEvaluator

Values = dict[tuple[str, str], Any]  # by metric and filter


def _name(metric: str, filter: str) -> str:
    return metric if filter == "none" else f"{metric},{filter}"


def _is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


class LMEvalEvaluator(TranscriptEvaluator):
    """A mean of values from 0 to 1 is shown in percent, with an interval. Any other metric is the library's figure."""

    metrics = ()

    def __init__(self, task: Any, rules: str) -> None:
        """`rules` is a hash of the task's config, which makes it a part of the dataset's version."""
        from lm_eval.api.metrics import mean

        self._task, self._mean = task, mean

    def _is_mean(self, metric: str) -> bool:
        """One for which less is better is left out, as a gate would read it the wrong way round."""
        is_averaged = self._task.aggregation().get(metric, self._mean) is self._mean
        return is_averaged and self._task.higher_is_better().get(metric) is not False

    def _values(self, doc: Row, responses: list[list[Any]]) -> tuple[Values, Any]:
        """Also what the first filter left of the responses."""
        instances = [SimpleNamespace(doc=doc, resps=own, filtered_resps={}) for own in responses]
        for ensemble in self._task._filters:
            ensemble.apply(instances)
        filtered = {name: [each.filtered_resps[name] for each in instances] for name in instances[0].filtered_resps}
        values = {
            (metric, name): value.item() if type(value).__module__ == "numpy" and value.ndim == 0 else value
            for name, results in filtered.items()
            for metric, value in self._task.process_results(doc, results).items()
        }
        return values, next(iter(filtered.values()))

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        answer: Any = transcript.last.answer
        if self._task.OUTPUT_TYPE == "generate_until":
            values, (shown,) = self._values(row["doc"], [[reply.text for reply in transcript.replies]])
        elif self._task.OUTPUT_TYPE == "multiple_choice":
            values, _ = self._values(row["doc"], [[(logprob, bool(greedy))] for logprob, greedy in answer])
            options = answer[: len(answer) // 2] if "acc_mutual_info" in self._task.aggregation() else answer
            shown = max(range(len(options)), key=lambda place: options[place][0])
        else:
            values, shown = self._values(row["doc"], [[tuple(own) if isinstance(own, list) else own] for own in answer])
        scores = {
            _name(*key): 100.0 * value for key, value in values.items() if self._is_mean(key[0]) and _is_share(value)
        }
        leading = next(iter(scores.values()), None)
        return Grade(None if leading is None else leading == 100, scores, answer=str(shown), pooled=values)

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        """A rejected sample is 0 in each mean. Other metrics take it as an empty reply, or have no value for it."""
        filters = [ensemble.name for ensemble in self._task._filters]
        values: Values = {(metric, name): 0 for name in filters for metric in self._task.aggregation()}
        pooled = None
        if self._task.OUTPUT_TYPE == "generate_until":
            values = pooled = self._values(row["doc"], [[""] * (self._task.config.repeats or 1)])[0]
        return Grade(False, {_name(*key): 0.0 for key in values if self._is_mean(key[0])}, pooled=pooled)

    def pooled_metrics(self, pooled: Sequence[Values]) -> dict[str, float]:
        columns = defaultdict(list)
        for values in pooled:
            for key, value in values.items():
                columns[key].append(value)
        figures = {
            _name(metric, filter): self._task.aggregation().get(metric, self._mean)(column)
            for (metric, filter), column in columns.items()
            if not (self._is_mean(metric) and all(map(_is_share, column)))
        }
        return {name: float(figure) for name, figure in figures.items() if isinstance(figure, Real)}
