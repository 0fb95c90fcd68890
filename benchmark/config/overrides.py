"""Applies the override flags and `--cfg-options` to a config."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..core.errors import ConfigError, check_keys, suggestion
from ..core.registry import MODELS, accepts
from .execute import plain
from .long_context import apply_lengths
from .naming import follow_the_model, named_after_their_model
from .options import Options, flag_name
from .options.run import FOR_EACH_SERVER, SAMPLING_KEYS
from .own_data import LOADER
from .partners import override_partners
from .servers import on_each_server

Entry = dict[str, Any]
_FOR_ANY_MODEL = ("batch_size", "max_out_len", "request_rate", "retry")
_WHERE_ACCEPTED = ("url", "host_ip", "host_port", "api_key", "path", "trust_remote_code")
_SUBSET_KEYS = ("name", "category", "lang", "abbr")


def apply_overrides(values: Entry, options: Options, top_level_keys: Sequence[str]) -> None:
    for option, addresses in (
        ("url", options.urls),
        ("judge_url", [options.judge_url]),
        ("user_url", [options.user_url]),
    ):
        if "" in addresses:  # the default address would answer in its place
            raise ConfigError(f"{flag_name(option)} is empty. If it comes from a shell variable, set that.")
    abbr_is_given = any(path.endswith(".abbr") for path in options.cfg_options or ())
    named = set() if abbr_is_given else named_after_their_model(values["models"])
    _override_models(values["models"], options)
    for holder in (values, *(values.get("model_dataset_combinations") or ())):
        if len(options.urls) > 1:
            holder["models"] = on_each_server(holder["models"], options)
        elif options.model_name:
            holder["models"] = _named(holder["models"], options.model_name)
    if subsets := options.subsets or values.get("subsets"):
        values["subsets"], values["datasets"] = subsets, _select(values["datasets"], subsets)
    judged = any(each.get("judge_infer_cfg") or "judge" in (each.get("partners") or ()) for each in values["datasets"])
    for option in ("judge_url", "judge_model", "judge_model_name", "judge_api_key"):
        if getattr(options, option) and not judged:
            fix = "For your own file, give --judge-url and --custom-dataset-data-type qa."
            raise ConfigError(f"{flag_name(option)} does not apply: none of these datasets has a judge. {fix}")
    if options.reference and not values.get("recipe"):
        raise ConfigError("--reference picks a published row of a recipe, so it needs --recipe.")
    for dataset in values["datasets"]:
        _override_dataset(dataset, options)
    apply_lengths(values["datasets"], options)
    override_partners(values["datasets"], options)
    for path, value in (options.cfg_options or {}).items():
        keys = path.split(".")
        check_keys(keys[:1], top_level_keys, "--cfg-options (a model's key is written models.0.KEY)")
        _assign(values, keys, value, path)
    follow_the_model(values, named)
    if (sample := options.sample or values.get("sample")) is not None:
        for dataset in values["datasets"]:
            dataset["sample"] = sample


def _override_models(models: list[Entry], options: Options) -> None:
    if len(options.api_keys) > max(1, len(options.urls)):
        raise ConfigError("--api-key has more keys than --url has addresses. Give one for each, or one for all.")
    for key in (*_FOR_ANY_MODEL, *_WHERE_ACCEPTED):
        if (value := getattr(options, key)) is None or value is False:
            continue
        if key in FOR_EACH_SERVER and len(options.urls) > 1:
            continue
        takers = [model for model in models if key in _FOR_ANY_MODEL or accepts(MODELS.split(model)[0], key)]
        if not takers:
            raise ConfigError(f"{flag_name(key)} does not apply to the model `{models[0].get('abbr')}`.")
        for model in takers:
            model[key] = value
            if key in ("host_ip", "host_port") and not options.url and model.get("url"):
                raise ConfigError(f"The model `{model.get('abbr')}` has a `url`: override it with --url.")
    sampling = dict(options.generation_kwargs or {})
    if options.repeats:
        sampling["num_return_sequences"] = options.repeats
    for model in models if sampling else ():
        add_sampling(model, sampling)


def _model_class(model: Entry) -> Any:
    kind = MODELS.split(model)[0]
    if not hasattr(kind, "name_key"):
        raise ConfigError(f"The `type` of the model `{model.get('abbr')}` must be a subclass of Model.")
    return kind


def add_sampling(model: Entry, sampling: Entry) -> None:
    """None removes a value. A temperature means sampling, which transformers does only when told to."""
    greedy = _model_class(model).needs_do_sample
    implied = {"do_sample": True} if greedy and sampling.get("temperature") else {}
    if removed := [key for key, value in sampling.items() if value is None and key in SAMPLING_KEYS]:
        model["omit_sampling"] = [*model.get("omit_sampling", ()), *removed]
    merged = (model.get("generation_kwargs") or {}) | implied | sampling
    model["generation_kwargs"] = {k: v for k, v in merged.items() if v is not None or k not in sampling}


def _named(models: list[Entry], names: list[str]) -> list[Entry]:
    if len(set(names)) < len(names):
        raise ConfigError("Duplicate abbr: --model-name repeats a name.")
    named = []
    for model in models:
        key = _model_class(model).name_key
        for name in names:
            named.append(plain(model) | {key: name})
            if len(names) > 1:
                named[-1]["abbr"] = name if len(models) == 1 else f"{model.get('abbr')}-{name}"
                named[-1].pop("summarizer_abbr", None)
    return named


def _subset_key(name: Any) -> str:
    return str(name).lower().replace(" ", "_")


def _select(datasets: list[Entry], subsets: list[str]) -> list[Entry]:
    """Keep the named parts of a benchmark. A benchmark with none of the names stays whole."""
    names = [{_subset_key(dataset[key]) for key in _SUBSET_KEYS if key in dataset} for dataset in datasets]
    known = set().union(*names)
    choose_their_own = all(dataset.get("type") == LOADER or "subsets" in dataset for dataset in datasets)
    if choose_their_own and known.isdisjoint(map(_subset_key, subsets)):
        return [dataset | {"subsets": subsets} for dataset in datasets]  # a user's categories, or RULER's tasks
    for subset in subsets:
        if _subset_key(subset) not in known:
            hint = suggestion(subset, known) or f" There are: {', '.join(sorted(known)[:8])}, ..."
            raise ConfigError(f"No subset `{subset}`.{hint}")
    chosen = [bool(own & set(map(_subset_key, subsets))) for own in names]
    narrowed = [dataset.get("type") for dataset, keep in zip(datasets, chosen, strict=True) if keep]
    return [d for d, keep in zip(datasets, chosen, strict=True) if keep or d.get("type") not in narrowed]


def _override_dataset(dataset: Entry, options: Options) -> None:
    if options.split:
        dataset.setdefault("reader_cfg", {})["test_split"] = options.split
    if options.num_prompts:
        dataset.setdefault("reader_cfg", {})["limit"] = options.num_prompts
    if options.k:
        dataset["k"] = options.k
    if judging := dataset.get("judge_infer_cfg"):
        judge = judging.setdefault("judge_model", {"type": "VLLMCustomAPIChat", "url": None, "max_out_len": None})
        given = {
            "url": options.judge_url,
            "model": options.judge_model_name,
            "api_key": options.judge_api_key,
        }
        judge.update({key: value for key, value in given.items() if value})


def _assign(holder: Any, keys: list[str], value: Any, path: str) -> None:
    """Set a dotted key. In a list, a number picks one item; `*`, or no index, picks all."""
    key, *rest = keys
    slot: Any = key
    if isinstance(holder, list):
        if not key.isdigit():
            for item in holder:
                _assign(item, rest if key == "*" and rest else keys, plain(value), path)
            return
        if (slot := int(key)) >= len(holder):
            raise ConfigError(f"--cfg-options {path}: that list has {len(holder)} item(s), counted from 0.")
    elif not isinstance(holder, dict):
        raise ConfigError(f"--cfg-options {path}: the value before `{key}` is not a dict or a list.")
    elif rest and holder.get(key) is None:
        holder[key] = {}
    if rest:
        _assign(holder[slot], rest, value, path)
    else:
        holder[slot] = value
