"""What a load test will send. Whatever is wrong with its options, config or data shows here, before any request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from ..config.load import Config, Entry
from ..config.options import Options, flag_name
from ..core.errors import ConfigError
from ..core.redaction import log
from ..core.registry import ICL_INFERENCERS, LOAD_DATASET, parameters
from ..datasets.entry import DatasetEntry
from ..datasets.load_only import Generated, LoadOnly
from ..models.entry import ModelEntry, RequestPolicy, build_model
from ..models.protocols.service import ServiceModel
from ..models.tokenizer import Tokenizer, load_tokenizer
from ..tasks.job import Job
from ..tasks.schedule import pacing_of, trace_times
from ..workflows.plan import load_datasets
from .compute.slo import Objective
from .show.notes import ASK_FOR_A_STREAM
from .store import Axis

_LENGTH_OPTIONS = ("input_len", "output_len", "prefix_len", "image_size", "num_images")
_SWEEP_OPTIONS = ("sweep_concurrency", "sweep_rate", "slo_search")


def swept_axis(options: Options) -> Axis | None:
    if options.sweep_rate or options.slo_search == "rate":
        return "rate"
    return "concurrency" if options.sweep_concurrency or options.slo_search else None


def check_options(options: Options) -> None:
    if len(given := [flag_name(name) for name in _SWEEP_OPTIONS if getattr(options, name)]) > 1:
        raise ConfigError(f"Give only one of {' and '.join(given)}.")
    if options.slo_search and not options.slo:
        raise ConfigError("--slo-search needs objectives, such as --slo 'ttft:p99<500ms'.")
    if options.pressure and options.duration:
        raise ConfigError("--pressure lasts for --pressure-time. Leave out --duration.")
    if options.pressure and swept_axis(options) == "rate":
        raise ConfigError("Under --pressure a rate only opens the lanes. To vary the rate, use --duration instead.")
    if options.pressure_time and not options.pressure:
        log.warning("--pressure-time has no effect without --pressure.")


@dataclass
class Target:
    """One model, and the datasets that go into one report."""

    model: ModelEntry
    name: str
    config: Config  # narrowed to its datasets
    options: Options
    tokenizer: Tokenizer | None
    jobs: list[Job]

    @property
    def generated(self) -> bool:
        return all(isinstance(job.dataset.dataset, Generated) for job in self.jobs)

    @property
    def prompts(self) -> int:
        return sum(job.size * job.repeats for job in self.jobs)

    @property
    def service(self) -> ServiceModel:
        return _service(self.model)

    def renew(self) -> None:
        """Jobs with no answers yet, on prompts that are fresh if they are generated."""
        datasets = [job.dataset for job in self.jobs]
        if self.generated:
            datasets = list(load_datasets(self.config, self.options).values())
        self.jobs = _jobs(self.model, datasets, self.options)

    def policy(self, level: float | None) -> RequestPolicy:
        """The model's pace at one step of a sweep."""
        if level is None:
            return self.model.policy
        if swept_axis(self.options) == "rate":
            return structs.replace(self.model.policy, request_rate=level)
        return structs.replace(self.model.policy, batch_size=int(level))


def plan_targets(config: Config, options: Options, slo: Sequence[Objective]) -> list[Target]:
    for name in _LENGTH_OPTIONS:
        if getattr(options, name) is not None and not any(name in _load_keys(cfg) for cfg in config.datasets):
            raise ConfigError(f"{flag_name(name)} is for synthetic prompts. Add --datasets synthetic_gen.")
    targets = []
    for cfg in config.models:
        model = build_model(cfg | {"use_timestamp": True} if options.use_timestamp else cfg)
        _check_model(model, options, slo)
        path, trusted = str(_service(model).path or ""), _service(model).trust_remote_code
        tokenizer = load_tokenizer(path, bool(trusted)) if path else None
        own = [each for each in config.datasets if (model.abbr, each["abbr"]) in config.pairs]
        for name, group in _merged(own).items():
            narrowed = replace(config, datasets=[_for_model(each, path, trusted, options) for each in group])
            jobs = _jobs(model, list(load_datasets(narrowed, options).values()), options)
            targets.append(Target(model, name, narrowed, options, tokenizer, jobs))
            _check_jobs(targets[-1])
    return targets


def _service(entry: ModelEntry) -> ServiceModel:
    if not isinstance(entry.model, ServiceModel):
        raise ConfigError(f"--mode perf needs a server: `{entry.abbr}` is a local model. Serve it, and give --url.")
    return entry.model


def _check_model(model: ModelEntry, options: Options, slo: Sequence[Objective]) -> None:
    streams, pacing = _service(model).stream, pacing_of(model.policy)
    if pacing == "trace" and options.pressure:
        raise ConfigError(f"`{model.abbr}` has `use_timestamp`, which cannot be combined with --pressure.")
    if pacing in ("trace", "ramp") and swept_axis(options) == "rate":
        raise ConfigError(f"The rate of `{model.abbr}` follows a {pacing}, so it cannot be varied. Take that out.")
    timed = [objective.text for objective in slo if objective.metric in ("TTFT", "TPOT", "ITL")]
    if not streams:
        if timed:
            raise ConfigError(f"`{timed[0]}` needs a stream, and `{model.abbr}` has none. {ASK_FOR_A_STREAM}")
        log.warning("%s does not stream, so TTFT, TPOT and ITL will not be measured. %s", model.abbr, ASK_FOR_A_STREAM)


def _check_jobs(target: Target) -> None:
    for job in target.jobs:
        if job.inferencer.mode == "ppl":
            raise ConfigError(f"`{job.abbr}` generates nothing, so it is no load. Use a _gen config.")
        if job.inferencer.fits_prompts:
            fix = "For a load of long prompts, use synthetic_gen with --input-len."
            raise ConfigError(f"`{job.abbr}` measures its prompts while it runs, which would upset a load. {fix}")
        if job.dataset.cfg.get("partners"):
            raise ConfigError(f"`{job.abbr}` waits for a second model, so it is no load. Use another dataset.")
        job.check()
    if target.model.policy.use_timestamp:
        trace_times((job, id) for job in target.jobs for id in range(job.size))
    elif any("timestamp" in job.dataset.dataset.reader.input_columns for job in target.jobs):
        log.warning("The timestamps of %s are not used. To replay them, add --use-timestamp.", target.name)
    if target.options.max_out_len and any(job.render(0)[0].max_out_len != job.max_out_len for job in target.jobs):
        other = " Synthetic prompts take --output-len." if target.generated else ""
        log.warning(
            "The rows of %s have output limits of their own, which win over --max-out-len.%s", target.name, other
        )
    if target.generated and not target.tokenizer:
        log.info("With no tokenizer at --path, a word of %s stands for a token: close, but not exact.", target.name)


def _merged(datasets: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Datasets with the same loader and inferencer are one load, named after the loader."""
    groups: dict[tuple[Any, Any], list[Entry]] = {}
    for cfg in datasets:
        inferencer = (cfg.get("infer_cfg") or {}).get("inferencer") or "GenInferencer"
        groups.setdefault((LOAD_DATASET.resolve(cfg.get("type")), ICL_INFERENCERS.split(inferencer)[0]), []).append(cfg)
    named, taken = {}, Counter[str]()
    for (loader, _), group in groups.items():
        name = loader.__name__.lower() if len(group) > 1 else group[0]["abbr"]
        taken[name] += 1
        named[name if taken[name] == 1 else f"{name}-{taken[name]}"] = group
    return named


def _load_keys(cfg: Entry) -> Sequence[str]:
    kind = LOAD_DATASET.resolve(cfg.get("type"))
    return list(parameters(kind.read)[0]) if isinstance(kind, type) and issubclass(kind, LoadOnly) else ()


def _for_model(cfg: Entry, path: str, trusted: bool, options: Options) -> Entry:
    offered: Entry = {"model_path": path or None, "trust_remote_code": trusted or None}
    ranged = (cfg.get("reader_cfg") or {}).get("test_range")  # it picks from all the rows
    offered |= {"random_seed": options.seed, "count": None if ranged else options.num_prompts}
    offered |= {name: getattr(options, name) for name in _LENGTH_OPTIONS}
    return cfg | {key: offered[key] for key in _load_keys(cfg) if offered.get(key) is not None}


def _jobs(model: ModelEntry, datasets: Sequence[DatasetEntry], options: Options) -> list[Job]:
    return [Job(model, dataset, options.repeats or dataset.repeats or model.repeats or 1) for dataset in datasets]
