"""Sends one load, and saves it."""

from __future__ import annotations

import math
import secrets
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, closing
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from msgspec import structs

from ..config.describe import as_data
from ..core.redaction import log, redacted
from ..models.engine.client import Activity
from ..models.entry import RequestPolicy
from ..runners import LocalRunner
from ..runners.ray_runner import RayRunner
from ..store.folder import RunFolder, file_name, write_text
from ..store.manifest import Manifest
from ..tasks.schedule import pacing_of, rate_of
from ..workflows.command import Watcher
from ..workflows.loop import run_to_end
from .accuracy import open_answers, score
from .plan import Target, swept_axis
from .send.drive import drive, split
from .send.processes import local_workers
from .send.recorder import Recorder
from .send.shard import LoadWorker, Shard
from .send.workload import whole_load
from .store import Load, LoadWriter
from .summarizer import DefaultPerfSummarizer

_STREAMS_A_WORKER, _RATE_A_WORKER = 200, 500
_ASSUMED_LATENCY_SECONDS = 30  # under a schedule, to guess how many requests will be open


@dataclass
class LoadRun:
    folder: RunFolder
    manifest: Manifest
    runner: LocalRunner
    watcher: Watcher
    summarizer: DefaultPerfSummarizer
    last: Load = field(init=False)
    _previous: Target | None = None

    def send(self, target: Target, level: float | None, seconds: float | None) -> Load:
        """`level` is the load's place in a sweep."""
        options, policy, again = target.options, target.policy(level), target is self._previous
        if again:
            target.renew()
        whole = whole_load(policy, target.jobs, options.pressure, seconds, options.seed)
        load = self.last = self._describe(target, policy, whole, seconds, again)
        self._previous = target
        _announce(load, whole, policy)
        answers = RunFolder(self.folder.root / "steps" / file_name(load.name)) if load.swept else self.folder
        with ExitStack() as cleanup:
            scored = open_answers(target, answers, self.manifest)
            for job in scored:
                cleanup.enter_context(closing(job.answers))
            whole = structs.replace(whole, scored=frozenset(n for n, job in enumerate(target.jobs) if job in scored))
            self.manifest.write(self.folder)
            activity = Activity(f"{load.model} on {load.name}", total=0 if whole.until else len(whole.items))
            with closing(LoadWriter(self.folder, load)) as writer, self.watcher.watching([activity]):
                recorder = Recorder(load, writer, target.jobs, target.tokenizer, activity, whole.until)
                load.stopped = "It was interrupted."
                try:
                    run_to_end(self._drive(whole, load, self._workers(target, whole, load), recorder, activity))
                    load.stopped = recorder.stopped
                finally:
                    load.write(self.folder)
            load.accuracy = score(target, scored, answers, self.runner)
        load.write(self.folder)
        lines = [load.address, f"{writer.count} requests, {activity.errors} failed", activity.last_error]
        write_text(self.folder.file("logs/infer", load.model, load.name, ".out"), "\n".join(lines).rstrip() + "\n")
        return load

    async def _drive(self, whole: Shard, load: Load, count: int, recorder: Recorder, activity: Activity) -> None:
        async with self._pool(count) as pool:
            shards = split(whole, len(pool))
            load.workers = len(shards)
            if load.workers > 1:
                log.info("It is sent by %d workers.", load.workers)
            try:
                await drive(shards, pool, recorder.take)
            finally:
                activity.ended = perf_counter()

    def _pool(self, count: int) -> AbstractAsyncContextManager[Sequence[LoadWorker]]:
        """Fresh workers for one load, where the runner has its work done."""
        if not isinstance(self.runner, RayRunner):
            return local_workers(count)
        from .send.actors import remote_workers

        return remote_workers(
            self.runner.max_num_workers or max(count, len(self.runner.nodes)), list(self.runner.nodes)
        )

    def _workers(self, target: Target, whole: Shard, load: Load) -> int:
        streams: float = load.concurrency if whole.until else min(load.concurrency, len(whole.items))
        if load.scheduled and load.rate:
            streams = min(streams, load.rate * _ASSUMED_LATENCY_SECONDS)
        needed = math.ceil(max(streams / _STREAMS_A_WORKER, (load.rate or 0) / _RATE_A_WORKER))
        spare = max(1, self.runner.graders - 1)  # one core is for saving what they record
        return min(target.options.load_workers or min(needed, spare), load.concurrency)

    def _describe(
        self, target: Target, policy: RequestPolicy, whole: Shard, seconds: float | None, again: bool
    ) -> Load:
        options, axis = target.options, swept_axis(target.options)
        pacing: Any = "pressure" if options.pressure else pacing_of(policy)
        span = whole.items[-1].due
        rate = rate_of(policy) if pacing == "rate" else (len(whole.items) - 1) / span if span else None
        datasets = [job.dataset.cfg for job in target.jobs]
        renewed = target.generated and all(cfg.get("random_seed") is None for cfg in datasets)
        settings = {
            **target.model.settings(),
            "stream": target.service.stream,
            "traffic_cfg": policy.traffic_cfg,
            "seconds": seconds,
            "prompt_version": target.jobs[0].dataset.prompt_version,
            **{key: datasets[0].get(key) for key in ("config", "input_len", "output_len", "prefix_len", "random_seed")},
        }
        load = Load(
            model=target.model.abbr,
            dataset=target.name,
            name=target.name,
            address=target.model.model.address,
            concurrency=len(whole.lanes),
            pacing=pacing,
            rate=rate,
            swept=axis,
            prompts=target.prompts,
            renews_prompts=whole.items[0].prefix_end is not None,
            repeats_earlier=again and not renewed,
            own_limits=target.generated,
            settings=redacted(as_data(settings)),
            db_name=f"{secrets.token_hex(4)}.db",
            slo=options.slo or [],
            calculator=as_data(self.summarizer.saved_as),
        )
        if axis:
            load.name += f"_{axis}_{load.level:g}"
        return load


def _announce(load: Load, whole: Shard, policy: RequestPolicy) -> None:
    pace = f" at {load.rate:.4g} a second" if load.rate else ""
    amount = f"{whole.until:.4g} s" if whole.until else f"{len(whole.items):,} prompts{pace}"
    auto = "" if isinstance(policy.batch_size, int) else " (fixed: a load test does not adapt `auto`)"
    log.info("%s on %s: %s, concurrency %d%s.", load.model, load.name, amount, load.concurrency, auto)
