"""Builds all that a run needs. Whatever is wrong with a config or its data shows here, before any request."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from ..config.load import Config
from ..config.options import Options
from ..core.errors import ConfigError, check_keys
from ..core.redaction import log
from ..core.registry import PARTITIONERS, RUNNERS, TASKS
from ..datasets.entry import DatasetEntry, build_dataset
from ..datasets.utils.datasets import DataRoots, searching
from ..datasets.utils.files import AbsentSubset
from ..models.entry import ModelEntry, build_model
from ..models.protocols.service import ServiceModel
from ..partitioners import NaivePartitioner
from ..runners import LocalRunner
from ..store.manifest import Manifest
from ..tasks import OpenICLInferTask
from ..tasks.evaluate import OpenICLEvalTask
from ..tasks.job import Job
from ..tasks.judge import JudgeJob
from ..tasks.partners import Partner, cast
from ..tasks.timetable import Timetable
from .cost_limit import require_prices

Task = TypeVar("Task")
_MOST_SAMPLES = 50_000_000
_AISBENCH_TASK_KEYS = ("dump_details", "cal_extract_rate")  # its command sets them from two flags, which we have too


@dataclass(frozen=True)
class Plan:
    config: Config
    models: list[ModelEntry]
    jobs: list[Job]
    judges: dict[Job, JudgeJob]
    tasks: list[OpenICLInferTask]
    runner: LocalRunner
    # Tasks for each model, where the partitioner cuts the work for several workers.
    cut: dict[str, int] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # the datasets that the local data lacks
    eval_task: type[OpenICLEvalTask] = OpenICLEvalTask

    def partners_of(self, models: list[ModelEntry]) -> list[Partner]:
        jobs = (job for model in models for job in self.jobs_of(model))
        return list(dict.fromkeys(partner for job in jobs for partner in job.partners.values()))

    def jobs_of(self, model: ModelEntry) -> list[Job]:
        return [job for job in (*self.jobs, *self.judges.values()) if job.model is model]

    @property
    def judge_models(self) -> list[ModelEntry]:
        return list({id(job.model): job.model for job in self.judges.values()}.values())


def load_datasets(config: Config, options: Options) -> dict[str, DatasetEntry]:
    """Subjects that the local copy lacks are left out, unless --subsets was given."""
    used = {dataset for _, dataset in config.pairs}
    datasets: dict[str, DatasetEntry] = {}
    absent: list[AbsentSubset] = []
    data_dir = Path(options.data_dir).expanduser() if options.data_dir else None
    with searching(DataRoots(data_dir, config.folder, source=options.data_source)):
        for cfg in (cfg for cfg in config.datasets if cfg["abbr"] in used):
            try:
                datasets[cfg["abbr"]] = build_dataset(cfg)
            except AbsentSubset as error:
                absent.append(error)
    if absent and (config.subsets or not datasets):
        raise absent[0]
    if absent:
        log.warning("The local data lacks %d of the subsets. The others run, and the score is partial.", len(absent))
    return datasets


def without(config: Config, absent: list[str]) -> Config:
    """As if --subsets had named the other datasets."""
    pairs = [pair for pair in config.pairs if pair[1] not in absent]
    return replace(config, pairs=pairs, subsets=[abbr for _, abbr in pairs]) if pairs != config.pairs else config


def build_runner(config: Config, options: Options) -> LocalRunner:
    for stage in ("infer", "eval"):
        check_keys(getattr(config, stage), ("partitioner", "runner"), f"`{stage}`")
    cfg = {"type": "LocalRunner", **(config.infer.get("runner") or config.eval.get("runner") or {})}
    if options.runner and RUNNERS.resolve(cfg["type"]).__name__ != (chosen := f"{options.runner.title()}Runner"):
        cfg = {"type": chosen}
    if options.max_num_workers:
        cfg["max_num_workers"] = options.max_num_workers
    if options.max_workers_per_gpu > 1:
        cfg["max_workers_per_gpu"] = options.max_workers_per_gpu
    return RUNNERS.build(cfg)  # type: ignore[no-any-return]


def make_plan(config: Config, options: Options, stored: Manifest | None = None) -> Plan:
    """`stored` is given when nothing is to be asked: the run then has the repeats that it was asked with."""
    models = {cfg["abbr"]: build_model(cfg) for cfg in config.models}
    datasets, runner = load_datasets(config, options), build_runner(config, options)
    absent = list(dict.fromkeys(abbr for _, abbr in config.pairs if abbr not in datasets))
    jobs = []
    for model_abbr, dataset_abbr in without(config, absent).pairs:
        model, dataset = models[model_abbr], datasets[dataset_abbr]
        flagged = options.repeats or (options.generation_kwargs or {}).get("num_return_sequences")
        repeats = flagged or dataset.repeats or model.repeats or 1
        if stored and not flagged and (record := stored.pair(model_abbr, dataset_abbr)):
            repeats = min(record.repeats, dataset.repeats or record.repeats)
        if repeats * len(dataset.dataset.test) > _MOST_SAMPLES:
            size = f"{len(dataset.dataset.test):,} questions with {repeats:,} samples each"
            raise ConfigError(
                f"`{dataset_abbr}` has {size}, and the limit is {_MOST_SAMPLES:,} in all. Lower --repeats."
            )
        jobs.append(Job(model, dataset, repeats))
    if not stored:
        _cast_partners(jobs)
    judges = _judge_jobs(jobs, runner) if options.mode != "infer" else {}
    for job in (*jobs, *judges.values()):
        job.check()
    if not stored:
        _warn_of_unsent_sampling(jobs)
    if options.max_cost is not None:
        require_prices([] if stored else jobs, judges.values())
    for model in models.values():
        Timetable(model, (sample for job in jobs if job.model is model for sample in job.samples(range(1))))
    infer_task, eval_task = _task_class(config.infer, OpenICLInferTask), _task_class(config.eval, OpenICLEvalTask)
    partitioner = PARTITIONERS.build(config.infer.get("partitioner") or "NaivePartitioner")
    by_model = {abbr: own for abbr, model in models.items() if (own := [job for job in jobs if job.model is model])}
    tasks = [task for own in by_model.values() for task in partitioner.tasks(own, infer_task)]
    cut = {} if isinstance(partitioner, NaivePartitioner) else Counter(task.model.abbr for task in tasks)
    return Plan(config, [models[abbr] for abbr in by_model], jobs, judges, tasks, runner, cut, absent, eval_task)


def _warn_of_unsent_sampling(jobs: list[Job]) -> None:
    """A user's class with its own `generate` cannot be given a benchmark's temperature."""
    unsent = {job.owner: job.unsent_sampling for job in jobs if job.unsent_sampling.get("temperature")}
    for owner, values in unsent.items():
        message = (
            "%s decodes by its own settings. The benchmark's protocol samples with %s; --generation-kwargs sets that."
        )
        log.warning(message, owner, values)


def _task_class(stage: dict[str, Any], ours: type[Task]) -> type[Task]:
    """The class that a stage's `runner.task` names."""
    kind, keys = TASKS.split((stage.get("runner") or {}).get("task") or ours)
    if not (isinstance(kind, type) and issubclass(kind, ours)):
        raise ConfigError(f"The `task` of that runner must be {ours.__name__} or a subclass, not {kind.__name__}.")
    check_keys(keys, _AISBENCH_TASK_KEYS, f"the task {kind.__name__}")
    return kind


def _cast_partners(jobs: list[Job]) -> None:
    built: list[Partner] = []
    for job in jobs:
        job.partners = cast(job.abbr, job.dataset.cfg.get("partners") or {}, built)
    for partner in built:
        if isinstance(partner.entry.model, ServiceModel):
            partner.entry.model.withhold_shared_key(job.model.model for job in jobs)
        partner.entry.model.require_complete()


def _judge_jobs(jobs: list[Job], runner: LocalRunner) -> dict[Job, JudgeJob]:
    built: list[tuple[dict[str, Any], ModelEntry]] = []  # datasets with the same judge share its queue
    judges = {}
    for job in jobs:
        if not (judging := job.dataset.cfg.get("judge_infer_cfg")):
            continue
        cfg = {"abbr": "judge", **(judging.get("judge_model") or {"url": None})}
        if cfg.get("url", "") is None:
            raise ConfigError(f"`{job.abbr}` is graded by a judge model. Give its address with --judge-url.")
        if not (model := next((model for known, model in built if known == cfg), None)):
            built.append((cfg, model := build_model(cfg)))
            if isinstance(model.model, ServiceModel):
                model.model.withhold_shared_key(each.model.model for each in jobs)
        judges[job] = JudgeJob(job, model, runner.grade)
    return judges
