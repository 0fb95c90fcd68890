"""An accuracy run: infer, judge, score and summarize, or the stages that --mode names."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING

from ..config.load import Config, load_config, work_folder
from ..config.options import Options
from ..core.errors import ConfigError
from ..core.grades import Result
from ..core.redaction import log
from ..models.entry import ModelEntry, build_model
from ..store.finding import find_run
from ..store.folder import RunFolder
from ..store.grades import read_result
from ..store.manifest import Manifest
from ..summarizers.verdict import Recipe
from .command import CommandResult, Watcher
from .dry_run import describe_plan
from .inference import Inference
from .invocations import record_invocation, run_to_reuse, with_recorded_options
from .loop import run_to_end
from .plan import Plan, make_plan, without
from .preparation import Preparation, read_stored
from .publishing import publish
from .scoring import ScoringStage
from .summarizing import build_summarizer, summarize

if TYPE_CHECKING:
    from .gating import Gating

_ASKING = ("all", "infer", "infer_judge")
_SCORING = ("all", "eval")


def run_accuracy(options: Options, watcher: Watcher) -> CommandResult:
    if options.mode not in _ASKING and not options.reuse:
        raise ConfigError(f"--mode {options.mode} works on an earlier run: add --reuse, or --reuse STAMP.")
    with ExitStack() as cleanup:
        return _Run(options, watcher, cleanup).execute()


class _Run:
    folder: RunFolder
    gating: Gating | None

    def __init__(self, options: Options, watcher: Watcher, cleanup: ExitStack) -> None:
        self.options, self.watcher, self.cleanup = options, watcher, cleanup
        self.asks = options.mode in _ASKING
        self.began = perf_counter()
        self.manifest = Manifest()
        self.errors: list[str] = []

    def execute(self) -> CommandResult:
        config = self._reopen() if self.options.reuse else load_config(self.options)
        build_summarizer(config)  # a mistake in these two must not wait for the end of the run
        Recipe.parse(config.recipe, self.options.reference)
        self.gating = self._gating(config)
        if self.options.mode == "viz":
            self.manifest.add_tags(self.folder, self.options.tags)
            return self._redraw(without(config, self.manifest.absent))
        plan = make_plan(config, self.options, None if self.asks else self.manifest)
        self._select(plan)
        if self.options.dry_run:
            return describe_plan(plan)
        for entry in (*plan.models, *plan.judge_models) if self.asks else ():
            entry.model.require_complete()
        self.cleanup.enter_context(plan.runner.started(plan.cut))
        scoring = ScoringStage(plan, self.options)
        if self.options.mode != "infer":
            self.cleanup.enter_context(scoring.ready())
        stamp = self._open(plan)
        try:
            run_to_end(self._infer(plan, scoring))
            if self.options.mode not in _SCORING:
                return self._stored(plan)
            results = scoring.run(self.folder)
        except KeyboardInterrupt:
            log.warning("Interrupted. The answers so far are stored. To finish: %s", self._finish_command())
            raise
        self.errors += scoring.errors
        return self._conclude(without(config, plan.absent), plan.models, results, stamp)

    def _reopen(self) -> Config:
        options = self.options
        config = load_config(options) if options.config and not options.work_dir else None
        work_dir = config.work_dir if config else work_folder(options)
        self.folder = run_to_reuse(work_dir, options.reuse)
        if not options.dry_run:
            self.cleanup.enter_context(self.folder.locked())
        self.manifest = Manifest.read(self.folder)
        if self.folder.has_loads and self.asks and not (options.config or options.models):
            redraw = f"ais_bench --mode perf_viz --reuse {self.folder.root}"
            raise ConfigError(
                f"{self.folder.root} is a load test, which cannot be continued. For its figures: {redraw}"
            )
        self.options = with_recorded_options(options, self.manifest, self.asks, self.folder)
        return config if config and self.options == options else load_config(self.options)

    def _gating(self, config: Config) -> Gating | None:
        options, against = self.options, None
        if self.asks and self.manifest.early_stop:
            self.manifest.early_stop, self.manifest.runs_to_end = None, True
        if not (options.against or config.prompts) and options.margin is None and options.min_score is None:
            return None
        from .gating import Gating

        if options.against:
            against = find_run(config.work_dir, options.against, "--against")
            if options.reuse and against.root.samefile(self.folder.root):
                raise ConfigError(f"--against names this very run, {against.root}. Name the reference by its stamp.")
            self.options = replace(options, against=str(against.root.resolve()))  # the same run under --reuse
        return Gating(config, self.options, self.manifest, against)

    def _select(self, plan: Plan) -> None:
        self.manifest.selection, self.manifest.at_random = {}, True
        if self.gating and self.options.against:
            self.gating.select_known(plan)
        elif any(job.dataset.cfg.get("sample") for job in plan.jobs):
            from .selection import select

            self.manifest.selection = select(plan, self.options.seed or 0)
        elif self.options.seed is not None and self.options.margin is None:
            raise ConfigError("--seed has nothing to decide. Add --sample, --margin or --mode perf, or leave it out.")
        if self.manifest.early_stop:
            from .early_stopping import keep_to_the_stop

            keep_to_the_stop(plan, self.manifest)

    def _open(self, plan: Plan) -> str:
        if not self.options.reuse:
            self.folder = RunFolder.create(plan.config.work_dir)
            self.cleanup.enter_context(self.folder.locked())
        log.info("Run folder: %s", self.folder.root)
        stamp = self.folder.new_stamp()
        for job in (*plan.jobs, *plan.judges.values()):
            job.open(self.folder)
            self.cleanup.enter_context(closing(job.answers))
        if not self.asks and not any(job.answers.path.exists() for job in plan.jobs):
            raise ConfigError(f"There are no answers at {plan.jobs[0].answers.path}. Check --models and --datasets.")
        has_weights = not all(entry.model.is_service for entry in plan.models)
        self.manifest.absent = plan.absent
        record_invocation(self.folder, self.manifest, stamp, plan.config, self.options, has_weights)
        return stamp

    async def _infer(self, plan: Plan, scoring: ScoringStage) -> None:
        preparation = Preparation(plan, self.options, self.folder, self.manifest)
        models = await preparation.prepare(plan.models) if self.asks else []
        if not self.asks:
            read_stored(plan.jobs, self.manifest)
        judges = await preparation.prepare(plan.judge_models) if models or not self.asks else []
        self.errors += preparation.errors
        inference = Inference(plan, self.options, self.folder, self.manifest)
        if self.options.mode in _SCORING:
            scoring.overlap_inference()
        if self.gating and self.asks:
            inference.lengths = self.gating.lengths(plan)
            if self.options.mode == "all" and len(models) == len(plan.models):
                inference.stopping = self.gating.early_stopping(plan, scoring.graders)
        await inference.run(models, judges, self.watcher)
        if inference.stopping and inference.stopping.record_stop(self.manifest):
            self.manifest.write(self.folder)
            for error in inference.errors:  # they befell questions beyond the stop
                log.warning("%s", error)
        else:
            self.errors += inference.errors
        if inference.budget and inference.budget.reached:
            self.manifest.invocations[-1].reached_max_cost = True
            self.manifest.write(self.folder)
            self.options = replace(self.options, max_cost=None)

    def _finish_command(self) -> str:
        mode = "all" if self.options.mode in ("eval", "viz") else self.options.mode
        place = {"reuse": self.folder.root.name, "work_dir": str(self.folder.root.parent)}
        command = replace(self.options, resend_rejected=False).command(mode=mode, **place)
        return command or f"call run(...) again with reuse={place['reuse']!r}"

    def _stored(self, plan: Plan) -> CommandResult:
        stored, total = sum(job.stored for job in plan.jobs), sum(task.size for task in plan.tasks)
        complete = stored == total and not self.errors
        self.manifest.invocations[-1].stored_all = complete
        self.manifest.write(self.folder)
        text = f"{stored:,} of {total:,} answers are in {self.folder.root / 'predictions'}."
        text += " Score them with --mode eval --reuse." if complete else f"\nTo finish: {self._finish_command()}"
        rows = [{"samples": total, "failed": total - stored}]
        data = {"complete": complete, "rows": rows, "folder": str(self.folder.root)}
        return CommandResult(text, data, self.errors, int(not complete))

    def _redraw(self, config: Config) -> CommandResult:
        results = []
        judged = {
            cfg["abbr"]: f"{cfg['abbr']}-{(judging.get('judge_model') or {}).get('abbr', 'judge')}"
            for cfg in config.datasets
            if (judging := cfg.get("judge_infer_cfg"))
        }
        for model, dataset in config.pairs:
            if result := read_result(self.folder, model, judged.get(dataset, dataset)):
                results.append(result)
            elif dataset not in self.manifest.left_out:
                self.errors.append(f"{model} has not been scored on {dataset}. Run --mode eval --reuse.")
        if not results:
            raise ConfigError(self.errors[0])
        scored = {metric.name for result in results for metric in result.metrics}
        if any(k > 1 and f"pass@{k}" not in scored for k in self.options.k or ()):
            log.warning("--mode viz shows the stored scores. For another -k, use --mode eval.")
        return self._conclude(config, list(map(build_model, config.models)), results, self.folder.new_stamp())

    def _conclude(self, config: Config, models: list[ModelEntry], results: list[Result], stamp: str) -> CommandResult:
        summary = summarize(config, self.options, self.manifest, models, results, stamp)
        summary.errors, summary.seconds = (
            list(dict.fromkeys(self.errors)),
            round(perf_counter() - self.began, 2),
        )
        if self.errors or any(result.counts.failed for result in results):
            summary.finish_command = self._finish_command()
            summary.notes.append(f"To finish: {summary.finish_command}")
        elif stop := self.manifest.early_stop:
            saved = f"{stop.saved:,} of {stop.planned:,} requests ({stop.saved / stop.planned:.0%})"
            summary.notes.append(f"Stopped early, once the verdict was settled. That saved {saved}.")
            summary.notes.append(f"To finish: {self._finish_command()}")
        recipe = Recipe.parse(config.recipe, self.options.reference)
        text = publish(self.folder, self.manifest, summary, recipe, self.gating)
        if self.errors and all(result.counts.failed == result.counts.samples for result in results):
            text = ""  # a table of dashes would only hide the error
        data = summary.as_json() | {"folder": str(self.folder.root)}
        status = self.gating.exit_status if self.gating else 0
        return CommandResult(text, data, summary.errors, status if summary.complete else 1)
