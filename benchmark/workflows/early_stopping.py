"""Ends a gated run as soon as its verdict is settled.

Questions go out in a seeded random order. Short replies come back first, and they are not a fair sample, so the test
sees a question only when all before it in that order have been scored.
"""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from ..calculators.draws import draw
from ..models.engine.client import Activity
from ..models.entry import ModelEntry
from ..openicl.icl_evaluator import SampleEvaluator
from ..store.manifest import EarlyStop, Manifest
from ..summarizers.model_run import Groups
from ..summarizers.paired_answers import Answered
from ..summarizers.running_gate import RunningGate
from ..tasks.grader import SampleGrader, leading_score
from ..tasks.identity import Unit, units
from ..tasks.job import Job, Sample
from .contests import Contest, Entrant, Reference
from .gated_queue import GatedQueue, Progress
from .plan import Plan
from .selection import narrow


class _Asked(Struct):
    """A question that one of the run's own jobs answers."""

    job: Job
    unit: Unit


class _Step(Struct):
    """One question of one contest."""

    place: float
    contest: int
    dataset: str
    a: _Asked | Answered
    b: _Asked


def _placed_units(plan: Plan, seed: int) -> dict[str, list[tuple[float, Unit]]]:
    """By dataset: each question, with its place in the order, from 0 to 1."""
    jobs = {job.abbr: job for job in plan.jobs}
    return {
        abbr: [(draw(seed, "order", unit.key), unit) for unit in units(job.dataset, job.ids)]
        for abbr, job in jobs.items()
    }


class EarlyStopping:
    def __init__(
        self,
        plan: Plan,
        graders: Mapping[Job, SampleGrader],
        contests: Sequence[Contest],
        groups: Groups,
        margin: float,
        seed: int,
    ) -> None:
        self._plan, self._graders, self._margin, self._seed = plan, graders, margin, seed
        self._placed = _placed_units(plan, seed)
        self._jobs = {(job.owner, job.abbr): job for job in plan.jobs}
        steps = (step for number, contest in enumerate(contests) for step in self._steps_of(number, *contest))
        self._steps = sorted(steps, key=lambda step: step.place)
        sizes = Counter((step.contest, step.dataset, step.b.unit.category) for step in self._steps)
        bounds = {step.dataset: graders[step.b.job].reader.grading.evaluator.bounds for step in self._steps}
        self._gate = RunningGate(sizes, bounds, groups, margin)
        self._progress = Progress()

    def _steps_of(self, number: int, a: Entrant | Reference, b: Entrant) -> Iterator[_Step]:
        for name, abbr in b.datasets.items():
            of_a = a.questions.get(name, {}) if isinstance(a, Reference) else self._asked_of(a, name)
            for place, unit in self._placed.get(abbr, ()):
                if unit.key in of_a:
                    yield _Step(place, number, name, of_a[unit.key], _Asked(self._jobs[b.model, abbr], unit))

    def _asked_of(self, entrant: Entrant, name: str) -> Mapping[str, _Asked | Answered]:
        job = self._jobs.get((entrant.model, entrant.datasets.get(name, "")))
        return {unit.key: _Asked(job, unit) for _, unit in self._placed[job.abbr]} if job else {}

    def in_order(self, model: ModelEntry) -> Iterator[Sample]:
        jobs = (job for job in self._plan.jobs if job.model is model)
        placed = [(place, job, unit) for job in jobs for place, unit in self._placed[job.abbr]]
        for _, job, unit in sorted(placed, key=lambda each: each[0]):
            yield from job.missing(unit.ids)

    def queue(self, own: Activity, everyone: Sequence[Activity]) -> GatedQueue:
        places = {(abbr, id): place for abbr, each in self._placed.items() for place, unit in each for id in unit.ids}
        return GatedQueue(places, self._progress, own, everyone)

    async def watch(self) -> None:
        """Feeds the test as the answers come in. Cancel it when no more will."""
        stored = asyncio.Event()
        for job in (*self._plan.jobs, *self._plan.judges.values()):
            job.listeners.append(lambda id, repeat: stored.set())
        for place, steps in groupby(self._steps, lambda step: step.place):
            for step in steps:
                a = step.a if isinstance(step.a, Answered) else await self._scored(step.a, stored)
                self._gate.add(step.contest, step.dataset, a, await self._scored(step.b, stored))
            self._progress.place = place
            if self._gate.is_settled():
                self._progress.settled = True
                return

    async def _scored(self, asked: _Asked, stored: asyncio.Event) -> Answered:
        grader = self._graders[asked.job]
        evaluator = grader.reader.grading.evaluator
        may_block = (isinstance(evaluator, SampleEvaluator) and evaluator.slow) or not grader.reader.ready_at_once
        answered = Answered(id=asked.unit.ids[0], category=asked.unit.category)
        for sample in asked.job.samples(asked.unit.ids):
            position = sample.id, sample.repeat
            while True:
                stored.clear()
                if asked.job.answers.line(*position):
                    found = (
                        await asyncio.to_thread(grader.preview, *position) if may_block else grader.preview(*position)
                    )
                    if found.outcome != "failed":  # as it is while the judge has yet to answer
                        break
                await stored.wait()
            score = leading_score(grader.scores(found.grade), evaluator.bounds) if found.grade else None
            if score is not None:
                answered.add_sample(score, found.outcome, None, None)
        return answered

    def record_stop(self, manifest: Manifest) -> bool:
        """False where the run reached its end, with or without a verdict on the way."""
        planned = sum(job.total for job in self._plan.jobs)
        saved = planned - sum(job.stored for job in self._plan.jobs)
        if not (self._progress.settled and saved):
            return False
        manifest.early_stop = EarlyStop(
            self._margin, self._seed, self._progress.place, self._gate.covered, planned, saved
        )
        keep_to_the_stop(self._plan, manifest)
        return True


def keep_to_the_stop(plan: Plan, manifest: Manifest) -> None:
    """Answers that came in beyond it are kept for --reuse, and not scored: they are the quick ones."""
    assert manifest.early_stop
    seed, last = manifest.early_stop.seed, manifest.early_stop.last
    placed = _placed_units(plan, seed).items()
    chosen = {abbr: [id for place, unit in own if place <= last for id in unit.ids] for abbr, own in placed}
    manifest.selection = narrow(plan, chosen)
