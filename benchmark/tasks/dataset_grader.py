"""Calls an evaluator that scores a whole dataset at once, by AISBench's contract."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from numbers import Real
from typing import Any

from msgspec import structs

from ..core.errors import RunError, suggestion
from ..core.grades import Grade, Metric, Row
from ..core.registry import parameters
from .grader import Grader, shortened
from .reading import AnswerReader, Assessment

_FLAGS = ("correct", "is_correct", "cascade_correct")


class DatasetGrader(Grader):
    """Calls `score` once for each repeat. A sample's grade is the `correct` flag among its `details`, if any."""

    has_categories = False

    def __init__(self, reader: AnswerReader) -> None:
        super().__init__(reader)
        self._evaluator = reader.grading.evaluator
        self._values: dict[str, list[float]] = defaultdict(list)
        self._ready: dict[tuple[int, int], Assessment] = {}

    def prepare(self) -> None:
        for repeat in range(self.job.repeats):
            read = {id: self.reader.read(id, repeat, self.job.dataset.dataset.test[id]) for id in self.job.ids}
            self._score(repeat, {id: found for id, found in read.items() if found.outcome != "failed"})
            self._ready.update({(id, repeat): shortened(found) for id, found in read.items()})

    def take(self, id: int, repeat: int, row: Row) -> Assessment:
        return self._ready.pop((id, repeat))

    def scores(self, grade: Grade) -> dict[str, float]:
        return {} if grade.correct is None else {"accuracy": 100.0 * grade.correct}

    def metrics(self, means: list[Metric]) -> list[Metric]:
        """The interval of the flags belongs to the evaluator's metric that is their mean."""
        metrics = []
        for name, values in self._values.items():
            value = sum(values) / len(values)
            if means and abs(means[0].value - value) < 0.01 and not name.endswith("count"):
                metrics.append(structs.replace(means[0], name=name, value=value))
            else:
                metrics.append(Metric(name, value))
        return metrics

    def _score(self, repeat: int, samples: dict[int, Assessment]) -> None:
        if not samples:
            return
        name = type(self._evaluator).__name__
        returned = self._evaluator.score(**self._arguments(repeat, samples))
        if not isinstance(returned, Mapping):
            raise RunError(f"{name}.score must return a dict of metric -> value, not {type(returned).__name__}.")
        if "error" in returned:
            raise RunError(f"{name}.score reports: {returned['error']}")
        for key, value in returned.items():
            if isinstance(value, Real):
                self._values[key].append(float(value))
            elif key != "details":
                self.other_results[key] = value
        if not self._values:
            raise RunError(f"{name}.score returned no number. Return a dict such as {{'accuracy': 87.5}}.")
        for (id, found), detail in zip(samples.items(), _details(returned.get("details"), len(samples)), strict=True):
            flag = next((detail[key] for key in _FLAGS if key in detail), None)
            flag = flag[0] if isinstance(flag, list) and len(flag) == 1 else flag
            if found.answer is not None and detail.get("pred") is not None:
                found.answer = detail["pred"]
            self.details.setdefault(id, []).append(detail)
            found.record(Grade(None if flag is None else bool(flag)))

    def _arguments(self, repeat: int, samples: dict[int, Assessment]) -> dict[str, Any]:
        ids, answers = list(samples), self.reader.source.answers
        wanted, takes_any = parameters(self._evaluator.score)
        arguments: dict[str, Any] = {
            "predictions": ["" if found.to_grade is None else found.to_grade for found in samples.values()],
            "references": [found.reference for found in samples.values()],
        }
        if "test_set" in wanted:
            arguments["test_set"] = self.job.dataset.dataset.test.select(ids).to_dataset()
        if fields := [name for name in wanted if name not in arguments]:
            lines = [json.loads(answers.raw(line)) for id in ids if (line := answers.line(id, repeat))]
            for line in lines if "origin_prompt" in fields else ():
                line["origin_prompt"] = self.job.blobs.whole_prompt(line)
            for name in fields:
                if any(name in line for line in lines):
                    arguments[name] = [line.get(name) for line in lines]
                elif wanted[name].default is wanted[name].empty:
                    hint = suggestion(name, [*arguments, "test_set", *lines[0]])
                    raise RunError(f"The evaluator's `score` asks for `{name}`, which no prediction has.{hint}")
        return {name: value for name, value in arguments.items() if name in wanted or takes_any or not wanted}


def _details(details: Any, count: int) -> list[Mapping[str, Any]]:
    if isinstance(details, Mapping):
        details = [details.get(place, details.get(str(place))) for place in range(count)]
    if not isinstance(details, (list, tuple)) or len(details) != count:
        return [{}] * count
    return [detail if isinstance(detail, Mapping) else {} for detail in details]
