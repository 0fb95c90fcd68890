"""`traffic_cfg` and `use_timestamp` in an accuracy run. A plain `request_rate` is the engine's job."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from time import perf_counter

from ..models.entry import ModelEntry
from .job import Sample
from .schedule import arrivals, pacing_of, trace_times


class Timetable:
    """False, with `samples` untouched, where the model asks for none."""

    def __init__(self, model: ModelEntry, samples: Iterable[Sample]) -> None:
        policy, self._began = model.policy, 0.0
        pacing = pacing_of(policy)
        listed = list(samples) if pacing != "none" and (policy.traffic_cfg or pacing == "trace") else []
        if pacing == "trace":
            times = trace_times((sample.job, sample.id) for sample in listed)
        else:
            times = (arrivals(policy, len(listed)) if listed else None) or []
        self._due = {id(sample): time for sample, time in zip(listed, times, strict=True)}
        self.order = sorted(listed, key=lambda sample: self._due[id(sample)])

    def __bool__(self) -> bool:
        return bool(self.order)

    async def wait(self, sample: Sample) -> None:
        self._began = self._began or perf_counter()
        await asyncio.sleep(self._began + self._due[id(sample)] - perf_counter())
