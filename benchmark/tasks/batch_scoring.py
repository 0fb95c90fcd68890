"""Calls an evaluator that scores a whole dataset at once, by AISBench's contract."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from ..core.errors import RunError, suggestion
from ..core.records import Grade
from ..core.registry import parameters
from ..openicl.icl_evaluator import BaseEvaluator, SampleEvaluator
from .assess import Assessment, settle
from .job import Job

_FLAGS = ("correct", "is_correct", "cascade_correct")


def grades_samples(evaluator: BaseEvaluator) -> bool:
    """A subclass that brings its own `score` means it to be used."""
    return isinstance(evaluator, SampleEvaluator) and type(evaluator).score is SampleEvaluator.score


class BatchScores:
    def __init__(self, job: Job, evaluator: BaseEvaluator) -> None:
        self._job, self._evaluator = job, evaluator
        self._values: dict[str, list[float]] = defaultdict(list)
        self.other: dict[str, Any] = {}  # results that are not numbers
        self.details: dict[int, list[Mapping[str, Any]]] = defaultdict(list)

    def means(self) -> dict[str, float]:
        return {name: sum(values) / len(values) for name, values in self._values.items()}

    def score(self, repeat: int, samples: Sequence[tuple[int, Assessment, Any]]) -> None:
        """Grade one repeat of each question: its id, its assessment, and the answer to hand over."""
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
                self.other[key] = value
        if not self._values:
            raise RunError(f"{name}.score returned no number. Return a dict such as {{'accuracy': 87.5}}.")
        for (id, found, _), detail in zip(samples, _details(returned.get("details"), len(samples)), strict=True):
            flag = next((detail[key] for key in _FLAGS if key in detail), None)
            flag = flag[0] if isinstance(flag, list) and len(flag) == 1 else flag
            if found.answer is not None and detail.get("pred") is not None:
                found.answer = detail["pred"]
            self.details[id].append(detail)
            settle(found, Grade(None if flag is None else bool(flag)))

    def _arguments(self, repeat: int, samples: Sequence[tuple[int, Assessment, Any]]) -> dict[str, Any]:
        ids, answers = [id for id, _, _ in samples], self._job.answers
        wanted, takes_any = parameters(self._evaluator.score)
        arguments: dict[str, Any] = {
            "predictions": ["" if answer is None else answer for _, _, answer in samples],
            "references": [found.reference for _, found, _ in samples],
        }
        if "test_set" in wanted:
            arguments["test_set"] = self._job.dataset.dataset.test.select(ids).to_dataset()
        if fields := [name for name in wanted if name not in arguments]:
            lines = [json.loads(answers.raw(line)) for id in ids if (line := answers.line(id, repeat))]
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
