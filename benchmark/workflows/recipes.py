"""Adds a recipe's verdicts and ranking to a summary."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..config.describe import digest
from ..config.load import Config, load_config
from ..config.options import Options
from ..core.registry import MODELS
from ..store.manifest import Manifest
from ..summarizers.summary import Summary
from ..summarizers.verdict import Recipe, letters, named_in, verdict_lines, verdicts
from .invocations import setting_changes


def add_verdicts(summary: Summary, recipe: Recipe, config: Config, manifest: Manifest, options: Options) -> None:
    # --models and --datasets replace the recipe's own, which is what a run is to be held against.
    replaced = options.recipe and (options.models or options.datasets)
    pinned = load_config(Options(recipe=options.recipe, config_dir=options.config_dir)) if replaced else config
    lines: list[str] = []
    doubts = []
    for model in (cfg for cfg in config.models if cfg["abbr"] in summary.titles):
        abbr, title = model["abbr"], summary.titles[model["abbr"]]
        names = [options.reference] if options.reference else model_names(summary, manifest, abbr)
        if not (reference := named_in(names, list(recipe.published))):
            held = f"it is held against {recipe.reference}" if recipe.reference else "it gets no verdict"
            doubts.append(f"{names[0]} matches no published model by name, so {held}.")
        elif _may_be_a_relative(names, reference, recipe):
            doubts.append(f"{names[0]} is held against {reference}, but may be another model of that family.")
        if reference := reference or recipe.reference:
            overridden = list(_overridden(recipe, config, pinned.as_written, model))
            for verdict in verdicts(summary, recipe, abbr, reference, overridden):
                summary.verdicts.append(verdict)
                lines += verdict_lines(verdict, title)
    if doubts:
        summary.notes += [*doubts, f"  --reference picks one of: {', '.join(recipe.published)}."]
    if doubts and not summary.verdicts and (dataset := recipe.ranked_on):
        rows = ((model, scores[dataset]) for model, scores in recipe.published.items() if dataset in scores)
        figures = ", ".join(f"{model} {next(iter(scores.values())):.2f}" for model, scores in rows)
        summary.notes.append(f"For reference, {dataset} in {recipe.source}: {figures}.")
    bases = dict.fromkeys(verdict["basis"] for verdict in summary.verdicts if verdict["measured"] is not None)
    summary.notes += [*(line for line in lines if line not in bases), *bases]  # said once for all models
    if summary.verdicts:
        summary.notes.append(f"Published scores: {recipe.source}.")
        if recipe.unstated:
            summary.notes.append(f"The source leaves unstated: {'; '.join(recipe.unstated)}.")


def _may_be_a_relative(names: list[str], reference: str, recipe: Recipe) -> bool:
    """Ollama's `deepseek-r1:7b` holds the name DeepSeek-R1, and is one of its distillations."""
    stem = letters(reference)
    has_relatives = any(stem in letters(other) for other in recipe.published if other != reference)
    return has_relatives and not any(letters(name).endswith(stem) for name in names)


def model_names(summary: Summary, manifest: Manifest, abbr: str) -> list[str]:
    """The served name, then the names that the config gave."""
    served = (manifest.settings.get(result.settings or "", {}).get("model") for result in summary.run_results(abbr))
    return [*(name for name in served if isinstance(name, str)), abbr, summary.titles[abbr]]


def _overridden(recipe: Recipe, config: Config, pinned: dict[str, Any], model: dict[str, Any]) -> Iterator[str]:
    used = {**(model.get("generation_kwargs") or {}), "max_out_len": model.get("max_out_len")}
    used.pop("num_return_sequences", None)
    if used["max_out_len"]:  # which replaces it
        used.pop("max_tokens", None)
    if used.get("do_sample") and recipe.settings.get("temperature"):  # how a local model follows the recipe
        del used["do_sample"]
    changed = dict.fromkeys(setting_changes(recipe.settings, used))
    if (kind := _kind(model)) not in map(_kind, pinned["models"]):
        changed[f"the endpoint kind, to {kind}"] = None
    written = {cfg.get("abbr"): cfg for cfg in pinned["datasets"]}
    parts = {"type": "the loader", "infer_cfg": "the prompt", "eval_cfg": "the answer rule"}
    for cfg in config.datasets:
        before = written.get(cfg["abbr"], cfg)
        changed |= {what: None for key, what in parts.items() if digest(before.get(key), 8) != digest(cfg.get(key), 8)}
        if (split := _split(cfg)) != _split(before):
            changed[f"the split, to {split}"] = None
    yield from (f"overridden from the recipe: {what}" for what in changed)
    if config.subsets != (pinned.get("subsets") or []):
        yield f"only a subset ran, and not the recipe's: {', '.join(config.subsets)}"


def _kind(model: dict[str, Any]) -> str:
    return str(MODELS.split(model)[0].__name__)


def _split(cfg: dict[str, Any]) -> str:
    return str((cfg.get("reader_cfg") or {}).get("test_split", "test")).replace("validation", "val")
