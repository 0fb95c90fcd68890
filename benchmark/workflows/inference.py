"""The asking stage: every model at once, and the judge as the answers come in."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from ..config.describe import as_data
from ..config.options import Options
from ..core.redaction import log, redact, redacted
from ..models.engine.answerer import Answerer
from ..models.engine.budget import Budget
from ..models.engine.client import Activity
from ..models.engine.faults import Fault
from ..models.engine.room import context_in_a_refusal
from ..models.entry import ModelEntry
from ..store.folder import RunFolder, write_text
from ..store.grades import discard_result
from ..store.manifest import Manifest, ServerRecord
from ..store.resume import Header, adopt, has_cut_replies, index_for_scoring
from ..tasks.infer import Admits, at_once, explain, serve_queue
from ..tasks.job import Job, Sample
from ..tasks.longest_first import Lengths, longest_first
from ..tasks.partners import Partner
from ..tasks.reading import ending_of
from ..tasks.timetable import Timetable
from .command import Watcher
from .cost_limit import stored_cost
from .invocations import record_job, record_settings, what_changed
from .loop import beside, together
from .plan import Plan

if TYPE_CHECKING:
    from .early_stopping import EarlyStopping

_JUDGE_POLL_SECONDS = 0.1
_JUDGE = "datasets.judge_infer_cfg.judge_model"
_WITHOUT_JUDGE_SAMPLING = f"--cfg-options '{_JUDGE}.generation_kwargs={{}}' '{_JUDGE}.omit_sampling=[temperature]'"


def read_stored(jobs: Iterable[Job], manifest: Manifest) -> None:
    """Take the stored answers as they are, with no server."""
    for job in jobs:
        if record := manifest.pair(job.owner, job.abbr):
            job.use_sampling(record.sampling, as_they_are=True)
        settings, stale = index_for_scoring(job.answers, job.wanted, job.contradicts)
        job.settings = settings or ""
        job.asked_name = str(manifest.settings.get(job.settings, {}).get("model") or "")
        job.user_model = manifest.settings.get(job.settings, {}).get("user model")
        job.answerer.name = manifest.server(job.owner, job.settings).model
        if limit := manifest.settings.get(job.settings, {}).get("max_out_len"):
            job.max_out_len = limit
        if stale:
            fix = "Give the data and the config that they were asked with."
            log.warning("%s on %s: %d stored answers are to other prompts. %s", job.owner, job.abbr, stale, fix)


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

    async def prepare(self, models: list[ModelEntry]) -> list[ModelEntry]:
        """Learn the served names, and sort the stored answers. Returns the models that can be asked."""
        if not all(await together(map(self._discover_partner, self.plan.partners_of(models)))):
            return []
        ready = [
            model for model, found in zip(models, await together(map(self._discover, models)), strict=True) if found
        ]
        for model in ready:
            key = record_settings(self.manifest, model)
            self.manifest.write(self.folder)
            self._resume(model, key)
        self.manifest.write(self.folder)
        return ready

    async def _discover(self, model: ModelEntry) -> bool:
        records = (self.manifest.pair(job.owner, job.abbr) for job in self.plan.jobs_of(model))
        known = next((self.manifest.settings.get(record.settings, {}) for record in records if record), {})
        try:
            await model.model.discover(known)
        except Fault as fault:
            self.errors.append(explain(model, fault))
            return False
        if not model.model.context_size and any(has_cut_replies(job.answers) for job in self.plan.jobs_of(model)):
            model.model.context_size = await context_in_a_refusal(model.model)
        return True

    async def _discover_partner(self, partner: Partner) -> bool:
        recorded = (each.get(f"{partner.entry.abbr} model") for each in reversed(self.manifest.settings.values()))
        try:
            await partner.entry.model.discover({"model": next(filter(None, recorded), None)})
        except Fault as fault:
            self.errors.append(explain(partner.entry, partner.with_own_flags(fault)))
            return False
        return True

    def _settings_of(self, job: Job, of_model: str) -> str:
        """With partners, a job has settings of its own. The server that answers is the same."""
        if not job.partners:
            return of_model
        key = record_settings(self.manifest, job.model, job.partner_settings())
        job.user_model = self.manifest.settings[key].get("user model")
        servers = self.manifest.servers[job.model.abbr]
        servers[key] = servers[of_model]
        return key

    def _resume(self, model: ModelEntry, of_model: str) -> None:
        set_aside, changes, answerer, kept_sampling = 0, [], self._answerer(model, of_model), False
        for job in self.plan.jobs_of(model):
            settings = self._settings_of(job, of_model)
            job.settings, job.answerer = settings, answerer
            job.asked_name = str(self.manifest.settings[settings].get("model") or "")
            record = self.manifest.pair(job.owner, job.abbr)
            if record and record.settings == settings and record.sampling != job.sampling:
                wanted = job.sampling
                job.use_sampling(record.sampling)
                kept_sampling |= job.sampling != wanted
            elif (self.options.model_name or self.options.path) and not (record and record.settings == settings):
                self._take_over(job)
            stale = adopt(job.answers, job.wanted, settings, partial(self._stands, job))
            set_aside += stale.total()
            changes += what_changed(job, stale, self.manifest)
            job.answers.failed_path.unlink(missing_ok=True)
            if self.options.reuse:
                discard_result(self.folder, job.owner, job.abbr)
            record_job(self.manifest, job)
        if kept_sampling:
            log.warning(
                "%s keeps the sampling that this run began with. For the config's, start a new run.", model.abbr
            )
        if set_aside:
            message = "%s: %s. %d stored answers no longer count, and are kept in predictions/*/superseded/."
            log.warning(message, model.abbr, "; ".join(dict.fromkeys(changes)), set_aside)

    def _answerer(self, model: ModelEntry, settings: str) -> Answerer:
        record = self.manifest.servers.setdefault(model.abbr, {}).setdefault(settings, ServerRecord())
        record.build = redacted(as_data(dict(model.model.build))) or record.build

        def record_name(name: str) -> None:
            record.model = redact(name)
            self.manifest.write(self.folder)

        return Answerer(model.policy.same_model, record.model, record_name)

    def _stands(self, job: Job, line: Header) -> bool:
        """Whether a stored answer needs no new request."""
        if line.rejected and self.options.resend_rejected:
            return False
        has_more_room = line.cut_by_context and (job.model.model.context_size or 0) > line.cut_by_context
        failed = line.is_void or not ending_of(job, line.finish_reason)
        return not (has_more_room or failed or job.answerer.is_other(line.model))

    def _take_over(self, job: Job) -> None:
        """--model-name and --path may replace the config's abbr, so the answers may lie under another."""
        name, running = self.manifest.settings[job.settings].get("model"), {model.abbr for model in self.plan.models}
        sources = [
            self.folder.file("predictions", owner, job.abbr, ".jsonl")
            for owner, records in self.manifest.pairs.items()
            if (self.options.path or name in (owner, job.owner)) and owner not in running
            if job.abbr in records and records[job.abbr].settings == job.settings
        ]
        if len(sources) == 1 and sources[0].is_file():
            job.answers.set_aside_copy_of(sources[0])

    async def run(self, models: list[ModelEntry], judges: list[ModelEntry], watcher: Watcher) -> None:
        activities = {id(model): self._activity(model) for model in (*models, *judges)}

        if self.budget:
            self.budget.spent = stored_cost(job for model in (*models, *judges) for job in self.plan.jobs_of(model))

        async def answer() -> None:
            async with AsyncExitStack() as stack:
                for partner in self.plan.partners_of(models):
                    await stack.enter_async_context(partner.opened(self.plan.runner.connect, self.budget))
                await together(self._ask(model, activities[id(model)]) for model in models)
            self._answering = False

        self._activities = list(activities.values())
        with watcher.watching(self._activities):
            asking = together([*(self._judge(judge, activities[id(judge)]) for judge in judges), answer()])
            await (beside(asking, self.stopping.watch()) if self.stopping else asking)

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
