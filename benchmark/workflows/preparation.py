"""Before anything is asked: learns what each server serves, and which stored answers still count."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ..config.describe import as_data
from ..config.options import Options
from ..core.redaction import log, redact, redacted
from ..models.engine.answerer import Answerer
from ..models.engine.faults import Fault
from ..models.engine.room import context_in_a_refusal
from ..models.entry import ModelEntry
from ..store.folder import RunFolder
from ..store.grades import discard_result
from ..store.manifest import Manifest, ServerRecord
from ..store.resume import Header, adopt, has_cut_replies, index_for_scoring
from ..tasks.infer import explain
from ..tasks.job import Job
from ..tasks.partners import Partner, settings_of
from ..tasks.reading import ending_of
from .invocations import record_job, record_settings, what_changed
from .loop import together
from .plan import Plan


def read_stored(jobs: Iterable[Job], manifest: Manifest) -> None:
    """Take the stored answers as they are, with no server."""
    for job in jobs:
        if record := manifest.pair(job.owner, job.abbr):
            job.use_sampling(record.sampling, as_they_are=True)
        settings, stale = index_for_scoring(job.answers, job.wanted, job.contradicts)
        job.settings = settings or ""
        recorded = manifest.settings.get(job.settings, {})
        job.asked_name = str(recorded.get("model") or "")
        job.user_model = recorded.get("user model")
        job.answerer.name = manifest.server(job.owner, job.settings).model
        if limit := recorded.get("max_out_len"):
            job.max_out_len = limit
        if stale:
            fix = "Give the data and the config that they were asked with."
            log.warning("%s on %s: %d stored answers are to other prompts. %s", job.owner, job.abbr, stale, fix)


class Preparation:
    def __init__(self, plan: Plan, options: Options, folder: RunFolder, manifest: Manifest) -> None:
        self.plan, self.options, self.folder, self.manifest = plan, options, folder, manifest
        self.errors: list[str] = []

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
        key = record_settings(self.manifest, job.model, settings_of(job.partners))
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
