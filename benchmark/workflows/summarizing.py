"""The summary stage."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..config.load import Config
from ..config.options import Options
from ..core.grades import Counts, Result
from ..core.registry import SUMMARIZERS
from ..core.replies import Usage
from ..models.entry import ModelEntry
from ..models.prices import Prices, cost
from ..store.manifest import Manifest
from ..summarizers import DefaultSummarizer
from ..summarizers.notes import notes
from ..summarizers.sampled import mark_samples, with_pooled_groups
from ..summarizers.summary import Summary
from ..summarizers.verdict import Recipe
from .recipes import add_verdicts


def build_summarizer(config: Config) -> DefaultSummarizer:
    return SUMMARIZERS.build({"type": DefaultSummarizer, **config.summarizer})  # type: ignore[no-any-return]


def summarize(
    config: Config,
    options: Options,
    manifest: Manifest,
    models: Sequence[ModelEntry],
    results: Sequence[Result],
    stamp: str,
) -> Summary:
    titles = {model.abbr: model.policy.summarizer_abbr or model.abbr for model in models}
    if manifest.selection:
        config = replace(config, summarizer=with_pooled_groups(config.summarizer, manifest.selection))
    summary = build_summarizer(config).summarize(stamp, titles, results, bool(config.subsets))
    for model in models:
        _add_costs(summary, model, config)
    summary.notes += [*notes(summary), *_judge_notes(results, manifest)]
    mark_samples(summary, manifest)
    if recipe := Recipe.parse(config.recipe, options.reference):
        add_verdicts(summary, recipe, config, manifest, options)
    return summary


def _judge_notes(results: Sequence[Result], manifest: Manifest) -> list[str]:
    """Scores under different judges are not comparable, so a judged score is shown with its judge."""
    datasets_of: dict[str, dict[str, None]] = {}
    for result in results:
        record = manifest.pair(result.model, result.dataset) if result.judge_usage else None
        if record and (judge := manifest.settings.get(record.settings, {}).get("model")):
            datasets_of.setdefault(judge, {})[result.dataset] = None
    return [f"{dataset} was judged by {judge}." for judge, datasets in datasets_of.items() for dataset in datasets]


def _add_costs(summary: Summary, model: ModelEntry, config: Config) -> None:
    results, title = summary.run_results(model.abbr), summary.titles[model.abbr]
    judges = {cfg["abbr"]: (cfg.get("judge_infer_cfg") or {}).get("judge_model") or {} for cfg in config.datasets}
    answers = [(result.counts, model.policy.prices) for result in results]
    verdicts = [(r.judge_usage, judges[r.answers].get("prices")) for r in results if r.judge_usage and r.answers]
    for costs, whose, usages in ((summary.costs, "the", answers), (summary.judge_costs, "the judge's", verdicts)):
        priced = [(counts, prices) for counts, prices in usages if prices and counts.samples]
        if any(counts.input_tokens is None or counts.output_tokens is None for counts, _ in priced):
            summary.notes.append(f"{title}: {whose} cost is unknown, since the service reported no usage.")
        elif priced:
            costs[model.abbr] = sum(_cost(counts, prices) for counts, prices in priced)


def _cost(counts: Counts, prices: Prices) -> float:
    return cost(Usage(counts.input_tokens, counts.output_tokens, counts.cached_tokens), prices)
