"""A load test: one load after another, each saved as it runs and reported when it ends."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from ..config.load import Entry, load_config, named_summarizer, work_folder
from ..config.options import Options
from ..config.options.perf import HIGHEST_RATE, MOST_CONCURRENCY
from ..core.errors import ConfigError
from ..core.redaction import log
from ..core.registry import SUMMARIZERS
from ..models.engine.faults import Fault
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..summarizers.tables import as_text
from ..tasks.infer import explain
from ..tasks.schedule import pacing_of, rate_of
from ..workflows.command import CommandResult, Watcher
from ..workflows.dry_run import with_first_request
from ..workflows.invocations import record_invocation
from ..workflows.loop import run_to_end
from ..workflows.plan import build_runner
from .compute.capacity_search import CapacitySearch
from .compute.slo import Objective, parse_slo
from .load import LoadRun
from .plan import Target, check_options, plan_targets, swept_axis
from .reporter import Reporter
from .send.warmup import warm_up
from .send.workload import lanes_of, scheduled_in
from .show.report import SLO_WORDS, LoadReport
from .store import saved_loads
from .summarizer import DefaultPerfSummarizer

_PRESSURE_SECONDS = 15
_SEARCH_SECONDS, _LATENCIES_A_STEP = 10, 8
_FIRST_CONCURRENCY, _FIRST_RATE, _LOWEST_RATE = 8, 4.0, 0.1
_LONGEST_STEP_SECONDS = 300


def run_perf(options: Options, watcher: Watcher) -> CommandResult:
    slo = parse_slo(options.slo or ())
    if options.reuse:
        if options.mode == "perf":
            log.warning(
                "With --reuse nothing is sent: the saved loads are reported again. Leave it out for a new load."
            )
        elif unused := [name for name in options.load_flags() if name != "--slo"]:
            log.warning("--mode perf_viz sends nothing, so it does not use %s.", " or ".join(unused))
        return _redraw(options, slo)
    if options.mode == "perf_viz":
        raise ConfigError("--mode perf_viz works on an earlier run: add --reuse, or --reuse STAMP.")
    check_options(options)
    config = load_config(options)
    if any(dataset.get("sample") is not None for dataset in config.datasets):
        raise ConfigError("The config key `sample` is for accuracy runs. Size a load with --num-prompts.")
    summarizer = _summarizer(config.summarizer) or DefaultPerfSummarizer()
    targets, runner = plan_targets(config, options, slo), build_runner(config, options)
    for target in targets:
        _check_size(target, summarizer)
    if options.dry_run:
        return _describe(targets, options)
    with ExitStack() as cleanup:
        cleanup.enter_context(runner.started({}))
        folder, manifest = RunFolder.create(config.work_dir), Manifest()
        cleanup.enter_context(folder.locked())
        log.info("Run folder: %s", folder.root)
        record_invocation(folder, manifest, stamp := folder.new_stamp(), config, options)
        test = _Test(LoadRun(folder, manifest, runner, watcher, summarizer), slo)
        try:
            for target in targets:
                test.run(target)
        except KeyboardInterrupt:
            redraw = f"ais_bench --mode perf_viz --reuse {folder.root}"
            log.warning("Interrupted. The requests that had ended are saved. For their figures: %s", redraw)
            raise
        return test.reporter.conclude(stamp)


def _summarizer(cfg: Entry) -> DefaultPerfSummarizer | None:
    """None for one that is meant for accuracy, as the default is."""
    if cfg.get("attr") != "performance" and "calculator" not in cfg:
        return None
    return SUMMARIZERS.build({"type": DefaultPerfSummarizer, **cfg})  # type: ignore[no-any-return]


def _check_size(target: Target, summarizer: DefaultPerfSummarizer) -> None:
    options = target.options
    policy = target.policy(max(options.sweep_concurrency or options.sweep_rate or [0]) or None)
    if options.pressure or options.slo_search:
        return
    if options.duration:
        scheduled_in(policy, options.duration)
    elif summarizer.calculator.stage == "stable" and target.prompts <= (lanes := lanes_of(policy, False)):
        raise ConfigError(
            f"{target.prompts:,} prompts of {target.name} cannot make a stable stage at a concurrency of {lanes:,}. "
            "Send more, lower --batch-size or use --pressure."
        )


def _redraw(options: Options, slo: Sequence[Objective]) -> CommandResult:
    """It needs no model, dataset or server."""
    config = load_config(options) if options.config else None
    work_dir = config.work_dir if config else work_folder(options)
    folder = RunFolder.find(work_dir, options.reuse)
    summarizer = _summarizer(
        config.summarizer if config else named_summarizer(options.summarizer or {}, options.config_dir)
    )
    with folder.locked():
        if not (loads := saved_loads(folder)):
            raise ConfigError(f"{folder.root} holds no load test. Name another run with --reuse STAMP.")
        reporter = Reporter(folder, summarizer.calculator if summarizer else None, slo)
        manifest = Manifest.read(folder)
        manifest.add_tags(folder, options.tags)
        reporter.errors += manifest.unsent
        for load in loads:
            reporter.add(load)
        return reporter.conclude(folder.new_stamp())


def _describe(targets: Sequence[Target], options: Options) -> CommandResult:
    grid = [["model", "load", "prompts", "concurrency", "pacing"]]
    for target in targets:
        policy = target.model.policy
        lanes = " ".join(map(str, options.sweep_concurrency or [lanes_of(policy, options.pressure)]))
        pacing = "pressure" if options.pressure else "rate" if swept_axis(options) == "rate" else pacing_of(policy)
        grid.append([target.model.abbr, target.name, f"{target.prompts:,}", lanes, pacing])
    return with_first_request([as_text(grid), "", "Nothing was sent."], {"tasks": len(targets)}, targets[0].jobs[0])


class _Test:
    """Models take turns, since they may share a server, and certainly share this client."""

    def __init__(self, loads: LoadRun, slo: Sequence[Objective]) -> None:
        self.loads, self.slo = loads, slo
        self.reporter = Reporter(loads.folder, loads.summarizer.calculator, slo)

    def run(self, target: Target) -> None:
        options = target.options
        seconds = (options.pressure_time or _PRESSURE_SECONDS) if options.pressure else options.duration
        levels: Sequence[float | None] = sorted({*(options.sweep_concurrency or options.sweep_rate or ())}) or [None]
        try:
            if not run_to_end(self._ready(target)):
                return None
            if options.slo_search:
                return self._search(target, seconds)
            for level in levels:
                if not self._step(target, level, seconds):
                    break
        except Fault as fault:
            self._unsent(explain(target.model, fault))

    def _unsent(self, reason: str) -> None:
        """It leaves no load behind, so the run's record keeps it for perf_viz and --compare."""
        self.reporter.errors.append(reason)
        self.loads.manifest.unsent.append(reason)
        self.loads.manifest.write(self.loads.folder)

    async def _ready(self, target: Target) -> bool:
        model, warmups = target.model, target.options.num_warmups
        await model.model.discover({})
        async with self.loads.runner.connect(model) as backend:
            reply = await warm_up(backend, target.jobs[0], 1 if warmups is None else warmups)
        if not reply or target.tokenizer:
            return True
        if reply.usage.output_tokens is not None:
            if reply.usage.input_tokens is None:
                log.warning(
                    "%s does not count input tokens. To measure them, give a tokenizer with --path.", model.abbr
                )
            return True
        problem = f"{model.abbr} sends no usage, and there is no tokenizer to count with. Give its folder with --path"
        if any(objective.metric == "TPOT" for objective in self.slo):
            self._unsent(f"{problem}: the SLO needs TPOT.")
            return False
        log.warning("%s, or token counts, TPOT and token throughput will not be measured.", problem)
        return True

    def _step(self, target: Target, level: float | None, seconds: float | None) -> LoadReport | None:
        """None if the load could not be finished."""
        report = self.reporter.add(self.loads.send(target, level, seconds))
        return None if not report or report.stopped else report

    def _search(self, target: Target, seconds: float | None) -> None:
        if swept_axis(target.options) == "rate":
            search = CapacitySearch(rate_of(target.model.policy) or _FIRST_RATE, _LOWEST_RATE, HIGHEST_RATE, False)
        else:
            search = CapacitySearch(target.model.fixed_batch_size or _FIRST_CONCURRENCY, 1, MOST_CONCURRENCY, True)
        long_enough = float(_SEARCH_SECONDS)
        fewest, pace = max(objective.fewest_requests for objective in self.slo), 0.0
        while True:
            pace = search.level if swept_axis(target.options) == "rate" else pace
            for_percentiles = min(_LONGEST_STEP_SECONDS, 1.5 * fewest / pace) if pace else 0
            if not (report := self._step(target, search.level, seconds or max(long_enough, for_percentiles))):
                return
            log.info("%s: the SLO is %s.", report.title, SLO_WORDS[report.slo_met])
            holds, pace = report.slo_met is not False, report.common["Request Throughput"] or 0
            needed = _LATENCIES_A_STEP * (report.metrics["E2EL"]["Median"] or 0) / 1000
            if holds and long_enough == _SEARCH_SECONDS and needed > long_enough:
                long_enough = needed  # a queue takes a few replies' time to show
            if not search.advance(holds, pace):
                self.loads.last.ceiling = search.ceiling
                self.loads.last.write(self.loads.folder)
                return
