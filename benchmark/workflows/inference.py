"""The asking stage: every model at once, and the judge as the answers come in."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from ..config.options import Options
from ..core.redaction import log
from ..models.engine.budget import Budget
from ..models.engine.client import Activity
from ..models.entry import ModelEntry
from ..store.folder import RunFolder, write_text
from ..store.manifest import Manifest
from ..tasks.infer import Admits, at_once, serve_queue
from ..tasks.job import Job, Sample
from ..tasks.judge import JUDGE_KEY
from ..tasks.longest_first import Lengths, longest_first
from ..tasks.timetable import Timetable
from .command import Watcher
from .cost_limit import cost_so_far
from .loop import beside, together
from .plan import Plan

if TYPE_CHECKING:
    from .early_stopping import EarlyStopping

_JUDGE_POLL_SECONDS = 0.1
_WITHOUT_JUDGE_SAMPLING = (
    f"--cfg-options '{JUDGE_KEY}.generation_kwargs={{}}' '{JUDGE_KEY}.omit_sampling=[temperature]'"
)


class Inference:
    def __init__(self, plan: Plan, options: Options, folder: RunFolder, manifest: Manifest) -> None:
        self.plan, self.options, self.folder, self.manifest = plan, options, folder, manifest
        self.errors: list[str] = []
        self.budget = None if options.max_cost is None else Budget(options.max_cost)
        self.stopping: EarlyStopping | None = None  # its order wins over any other
        self.lengths: Lengths = {}
        self._activities: list[Activity] = []
        self._answering = True
        self._local_weights = asyncio.Lock()  # local models take turns, for the sake of memory

    async def run(self, models: list[ModelEntry], judges: list[ModelEntry], watcher: Watcher) -> None:
        activities = {id(model): self._activity(model) for model in (*models, *judges)}

        if self.budget:
            self.budget.spent = cost_so_far([*self.plan.jobs, *self.plan.judges.values()], self.manifest)

        async def answer() -> None:
            async with AsyncExitStack() as stack:
                stack.callback(self._record_partner_cost)  # also after Ctrl-C
                for partner in self.plan.partners_of(models):
                    await stack.enter_async_context(partner.opened(self.plan.runner.connect, self.budget))
                await together(self._ask(model, activities[id(model)]) for model in models)
            self._answering = False

        self._activities = list(activities.values())
        with watcher.watching(self._activities):
            asking = together([*(self._judge(judge, activities[id(judge)]) for judge in judges), answer()])
            await (beside(asking, self.stopping.watch()) if self.stopping else asking)

    def _record_partner_cost(self) -> None:
        if paid := sum(partner.paid for partner in self.plan.partners_of(self.plan.models)):
            self.manifest.invocations[-1].partner_cost = paid
            self.manifest.write(self.folder)

    def _activity(self, model: ModelEntry) -> Activity:
        jobs = self.plan.jobs_of(model)
        total, stored = sum(job.total for job in jobs), sum(job.stored for job in jobs)
        if stored:
            log.info("%s: reusing %s of %s answers.", model.abbr, f"{stored:,}", f"{total:,}")
        return Activity(model.abbr, total=total, reused=stored)

    async def _ask(self, model: ModelEntry, activity: Activity) -> None:
        if activity.reused == activity.total:
            return
        samples: Iterable[Sample] = chain.from_iterable(t.samples() for t in self.plan.tasks if t.model is model)
        if self.stopping:
            samples = self.stopping.in_order(model)
        if timetable := Timetable(model, samples):
            samples = timetable.order
        elif not self.stopping and model.model.is_service and self._knows_lengths(model):
            samples = longest_first(samples, self.lengths)
        queue = self.stopping.queue(activity, self._activities) if self.stopping else None
        batches, admits = (queue.batches(samples), queue.admits) if queue else (at_once(samples), None)
        async with asyncio.Lock() if model.model.is_service else self._local_weights:
            warmups = self.options.num_warmups or 0
            await self._serve(model, batches, activity, warmups, timetable, admits)

    def _knows_lengths(self, model: ModelEntry) -> bool:
        return bool(self.lengths) or any(job.repeats > 1 for job in self.plan.jobs_of(model))

    async def _judge(self, judge: ModelEntry, activity: Activity) -> None:
        waiting = _Waiting()
        for judged, job in self.plan.judges.items():
            if job.model is judge:
                waiting.samples.extend(s for s in job.missing(job.ids) if judged.answers.line(s.id, s.repeat))
                judged.listeners.append(partial(waiting.add, job))

        async def rounds() -> AsyncIterator[Iterable[Sample]]:
            while self._answering or waiting.samples:
                if waiting.samples:
                    yield waiting
                else:
                    await asyncio.sleep(_JUDGE_POLL_SECONDS)

        await self._serve(judge, rounds(), activity, 0)

    async def _serve(
        self,
        model: ModelEntry,
        batches: AsyncIterator[Iterable[Sample]],
        activity: Activity,
        warmups: int,
        timetable: Timetable | None = None,
        admits: Admits | None = None,
    ) -> None:
        connect, answerer = self.plan.runner.connect, self.plan.jobs_of(model)[0].answerer
        spare = max(job.inferencer.max_episodes for job in self.plan.jobs_of(model))
        error = await serve_queue(
            model, batches, connect, activity, warmups, timetable, answerer, self.budget, spare, admits
        )
        if error and "--generation-kwargs" in error and any(judge is model for judge in self.plan.judge_models):
            error = error.partition("--generation-kwargs")[0] + _WITHOUT_JUDGE_SAMPLING  # that flag is the models'
        if error:
            self.errors.append(error)
        for job in self.plan.jobs_of(model):
            lines = [
                model.model.address,
                f"{job.stored} of {job.total} answers stored",
                error or "",
            ]
            write_text(self.folder.file("logs/infer", job.owner, job.abbr, ".out"), "\n".join(lines))


class _Waiting(Iterator[Sample]):
    """An iterator that has more to give whenever more is added."""

    def __init__(self) -> None:
        self.samples: deque[Sample] = deque()

    def add(self, job: Job, id: int, repeat: int) -> None:
        self.samples.append(Sample(job, id, repeat))

    def __next__(self) -> Sample:
        if not self.samples:
            raise StopIteration
        return self.samples.popleft()
