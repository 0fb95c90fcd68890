"""From options to the one config that a run follows."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError, suggestion
from ..core.redaction import log, register_secrets
from .catalog import find_config, split_name
from .execute import Dialect, execute_config, plain
from .groups import with_benchmark_groups
from .lm_eval import LOADER, PREFIX, expand_lm_eval
from .options import Options
from .options.run import DEFAULT_WORK_DIR, SAMPLING_KEYS
from .overrides import add_sampling, apply_overrides
from .own_data import complete_entries, flagged_entry
from .prompts import Prompts, number_prompts, with_numbered_groups

Entry = dict[str, Any]
TOP_LEVEL_KEYS = (
    "models",
    "datasets",
    "summarizer",
    "work_dir",
    "model_dataset_combinations",
    "infer",
    "eval",
    "subsets",
    "sample",
    "recipe",
)


@dataclass(frozen=True)
class Config:
    models: list[Entry]
    datasets: list[Entry]
    summarizer: Entry
    pairs: list[tuple[str, str]]  # model abbr, dataset abbr
    work_dir: Path
    infer: Entry
    eval: Entry
    subsets: list[str]  # when not empty, overall rows cover only these
    recipe: Entry
    as_written: Entry  # before the overrides
    folder: Path | None  # of the config file, for relative data paths
    prompts: Prompts  # where a benchmark is asked in several ways


def load_config(options: Options) -> Config:
    file = _config_file(options)
    with Dialect.current.choosing():
        written = _read(file, options)
    register_secrets(written)
    values = plain(written)
    apply_overrides(values, options, TOP_LEVEL_KEYS)
    register_secrets(values)
    numbered, prompts = number_prompts(values["datasets"])
    if prompts and values.get("model_dataset_combinations"):
        raise ConfigError("Duplicate abbr: `model_dataset_combinations` cannot tell two prompts apart. Rename one.")
    models, datasets = _unique(values["models"], "model"), _unique(numbered, "dataset")
    return Config(
        models=models,
        datasets=datasets,
        summarizer=with_numbered_groups(values["summarizer"], prompts),
        pairs=_pairs(models, datasets, values.get("model_dataset_combinations")),
        work_dir=work_folder(options, values.get("work_dir")),
        infer=values.get("infer") or {},
        eval=values.get("eval") or {},
        subsets=values.get("subsets") or [],
        recipe=values.get("recipe") or {},
        as_written=written,
        folder=file.resolve().parent if file else None,
        prompts=prompts,
    )


def work_folder(options: Options, configured: str | None = None) -> Path:
    return Path(options.work_dir or configured or DEFAULT_WORK_DIR).expanduser()


def _config_file(options: Options) -> Path | None:
    if options.config and options.recipe:
        raise ConfigError("Give a config file or --recipe, not both. A config file can import a recipe.")
    if options.recipe:
        return find_config("recipe", options.recipe, options.config_dir)
    return Path(options.config).expanduser() if options.config else None


def _read(file: Path | None, options: Options) -> Entry:
    variables = execute_config(file) if file else {}
    values = {key: plain(variables[key]) for key in TOP_LEVEL_KEYS if key in variables}
    for key in ("summarizer", "work_dir"):
        if key not in values and (slips := get_close_matches(key, variables, cutoff=0.88)):
            log.warning("%s: `%s` has no effect. Is it meant to be `%s`?", file, slips[0], key)
    if options.custom_dataset_path and (options.datasets or "datasets" in values):
        log.warning("--custom-dataset-path is ignored, because %s names the datasets.", file or "--datasets")
    elif options.custom_dataset_path:
        values["datasets"] = [flagged_entry(options)]
    for key, read in (("models", _named_models), ("datasets", _named_datasets)):
        names = getattr(options, key)
        if key == "models" and not names and key not in values:
            names = _implied_models(options)
        if names and key in values and options.config:
            log.warning("--%s is ignored, because %s defines `%s`.", key, file, key)
        elif names:
            values[key] = [
                plain(entry) for name in names for entry in ([name] if isinstance(name, dict) else read(name, options))
            ]
        _check_entries(values.get(key), key, file, variables)
        if options.mode == "check":  # it has its own prompts
            values = {"models": values["models"], "datasets": [], "work_dir": values.get("work_dir")}
            break
    if options.recipe and options.models:
        _pin(values["models"], values.get("recipe") or {}, variables.get("models") or [{}])
    if options.summarizer or "summarizer" not in values:
        values["summarizer"] = named_summarizer(options.summarizer or "example", options.config_dir)
    values["summarizer"] = with_benchmark_groups(values["summarizer"], values["datasets"])
    expand_lm_eval(values, options)
    folders = [Path(), *([file.parent] if file else []), *([Path(options.data_dir)] if options.data_dir else [])]
    Dialect.current.translate(values, folders)
    combinations = values.get("model_dataset_combinations") or ()
    complete_entries([*values["datasets"], *(d for each in combinations for d in each.get("datasets", ()))], options)
    for dataset in values["datasets"]:
        if options.judge_model and (judging := dataset.get("judge_infer_cfg")):
            judge = _named_models(options.judge_model, options)[0]
            judging["judge_model"] = plain(judge) | {"abbr": "judge"}
    return values


def _implied_models(options: Options) -> list[str]:
    """An address alone stands for a chat server. A load test needs its stream."""
    if not (options.url or options.host_ip or options.host_port):
        return []
    return ["vllm_api_stream_chat" if options.mode == "perf" else "vllm_api_general_chat"]


def _pin(models: list[Entry], recipe: Entry, own_models: list[Entry]) -> None:
    """Other models get the recipe's settings in place of their configs' sampling values and output limit."""
    sampling = dict(recipe.get("settings") or {})
    limit = sampling.pop("max_out_len", own_models[0].get("max_out_len"))
    for model in models:
        kept = {k: v for k, v in (model.get("generation_kwargs") or {}).items() if k not in SAMPLING_KEYS}
        model["generation_kwargs"] = kept
        add_sampling(model, sampling)
        if own_models[0].get("thinks_first"):
            model["thinks_first"] = True
        if limit or model.get("attr") != "local":  # no limit means the server's, and a local model has no server
            model["max_out_len"] = limit


def _check_entries(entries: Any, key: str, file: Path | None, variables: Entry) -> None:
    if not entries and file:
        lists = (name for name, value in variables.items() if name != key and isinstance(value, (list, tuple)))
        hint = suggestion(key, lists).replace("Did you mean", "Is it meant to be")
        raise ConfigError(f"{file} defines no `{key}`: add that list, or give --{key}.{hint}")
    if not entries:
        raise ConfigError(f"Name the {key} with --{key}, or give a config file. `ais_bench --list` shows them.")
    if not isinstance(entries, (list, tuple)) or not all(isinstance(entry, dict) for entry in entries):
        raise ConfigError(f"`{key}` must be a flat list of dicts. Join lists with `+` or `[*a, *b]`.")


def _variable(path: Path, name: str) -> Any:
    variables = execute_config(path)
    if name not in variables:
        raise ConfigError(f"{path} defines no `{name}`.{suggestion(name, variables)}")
    return variables[name]


def _named_models(name: str, options: Options) -> list[Entry]:
    return list(_variable(find_config("model", name, options.config_dir), "models"))


def _named_datasets(name: str, options: Options) -> list[Entry]:
    if name.startswith(PREFIX):
        return [{"type": LOADER, "task": name.removeprefix(PREFIX)}]
    stem, suffix = split_name(name)
    path, ending = find_config("dataset", stem, options.config_dir), suffix or "_datasets"
    Dialect.current.chose(path)
    variables = execute_config(path)
    entries = [entry for key, value in variables.items() if key.endswith(ending) for entry in value]
    if not (entries or suffix):
        entries = variables.get("datasets") or []
    if not entries:
        raise ConfigError(f"{path} has no list whose name ends in `{suffix or 'datasets'}`.")
    return [_with_data_beside(entry, path.parent, options) for entry in entries]


def _with_data_beside(entry: Any, folder: Path, options: Options) -> Any:
    """A relative `path` that is neither here nor in --data-dir may lie beside the config that gives it."""
    path = entry.get("path") if isinstance(entry, dict) else None
    if not isinstance(path, str) or not (folder / path).exists():
        return entry
    is_found = any(Path(root, path).expanduser().exists() for root in (".", options.data_dir or "."))
    return entry if is_found else {**entry, "path": str(folder / path)}


def named_summarizer(name: str | Entry, config_dir: str) -> Entry:
    if isinstance(name, dict):
        return name
    stem, variable = split_name(name)
    return dict(plain(_variable(find_config("summarizer", stem, config_dir), variable or "summarizer")))


def _unique(entries: list[Entry], kind: str) -> list[Entry]:
    """An entry that is listed twice runs once; two different ones cannot share a name."""
    by_abbr: dict[str, Entry] = {}
    for position, entry in enumerate(entries):
        abbr = entry.get("abbr")
        if not isinstance(abbr, str) or not abbr.strip():
            raise ConfigError(f"`{kind}s[{position}]` needs an `abbr`: its name in tables and folders.")
        if by_abbr.setdefault(abbr, entry) != entry:
            raise ConfigError(f"Duplicate abbr: two different {kind}s are called `{abbr}`. Rename one of them.")
    return list(by_abbr.values())


def _pairs(models: list[Entry], datasets: list[Entry], combinations: Any) -> list[tuple[str, str]]:
    everything = [(model["abbr"], dataset["abbr"]) for model in models for dataset in datasets]
    if not combinations:
        return everything
    wanted = {
        (model["abbr"], dataset["abbr"])
        for combination in combinations
        for model in combination["models"]
        for dataset in combination["datasets"]
    }
    if not (pairs := [pair for pair in everything if pair in wanted]):
        raise ConfigError("`model_dataset_combinations` pairs none of the `models` with any of the `datasets`.")
    return pairs
