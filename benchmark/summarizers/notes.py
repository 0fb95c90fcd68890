"""The lines under the table: what cost points, and what to change."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ..core.grades import Counts, Result
from .causes import deployment_notes, is_explained
from .model_run import PERCENT, bounds_of
from .summary import Summary

_ADVICE = {
    "truncated": "Truncated replies hit the output limit with no answer, and count as wrong. "
    "Raise --max-out-len, or the server's own limit.",
    "rejected": "Rejected samples (context length or content filter) count as wrong. Each prediction's "
    "`error_info` says why; once that is fixed, add --reuse --resend-rejected.",
    "unparsed": "Unparsed replies gave no answer that could be read, and count as wrong. "
    "Read them in the report; the prompt may need a format.",
    "grader_timeouts": "Replies that made the grader time out count as wrong. Read them in the report.",
    "prompts_cut": "The server seems to have cut those prompts. Start it with a larger context, and run again.",
    "misread": "The published rule misread those replies, by our extractor's account. The score keeps that rule.",
}
_MOST_NAMED = 3


def notes(summary: Summary) -> Iterator[str]:
    yield from _losses(summary)
    for model, title in summary.titles.items():
        results = summary.run_results(model)
        yield from deployment_notes(title, results)
        for where, counts in _affected(results, ["failed"]):
            missing = f"{counts.failed:,} of {counts.samples:,} samples failed or were not asked"
            yield f"{title} on {where}: INCOMPLETE. {missing}."
        for where, counts in _affected(results, ["prompts_shortened"]):
            cut = f"{counts.prompts_shortened:,} of {counts.samples:,} prompts were cut in the middle"
            yield f"{title} on {where}: {cut}, to the protocol's limit or to --max-prompt-tokens."
        for where, counts in _affected(results, ["episodes_cut"]):
            cut = f"{counts.episodes_cut:,} truncated samples met a limit on an episode's steps, tokens or errors"
            yield f"{title} on {where}: {cut}. Each prediction's `ended_by` says which."
        if unscored := [r.dataset for r in results if not r.complete and not r.counts.failed]:
            yield f"{title} on {_names(unscored)}: no score, because every sample was rejected."
        if identical := [result.dataset for result in results if result.identical_repeats and result.questions > 2]:
            yield f"{title} on {_names(identical)}: all repeats are identical. Is the temperature 0, or ignored?"
        if leaking := [result for result in results if result.own_examples]:
            leaked, asked = sum(r.own_examples for r in leaking), sum(r.questions for r in leaking)
            cause = f"{leaked:,} of {asked:,} questions saw their own answer among the examples"
            yield f"{title} on {_names([r.dataset for r in leaking])}: {cause}, which inflates the score."
        if len({result.settings for result in results if result.settings and not result.user_model}) > 1:
            yield f"{title}: these datasets were answered under different model settings; run.json has them."
        for user in dict.fromkeys(result.user_model for result in results if result.user_model):
            datasets = _names([result.dataset for result in results if result.user_model == user])
            yield f"{title} on {datasets}: the user was played by {user}. Compare only with scores under the same user."
        if model in summary.costs:
            yield f"{title}: the stored answers cost {summary.costs[model]:,.4f} at the configured prices."
        if model in summary.judge_costs:
            yield f"{title}: the stored verdicts cost {summary.judge_costs[model]:,.4f} at the judge's prices."
    yield from _coverage(summary)
    shown = {name for name, _ in summary.lines}.union(*summary.groups.values())
    if unlisted := [name for name in summary.datasets if name not in shown]:
        yield f"The summarizer's `dataset_abbrs` leaves out {_names(unlisted)}. The JSON summary has every score."


def _losses(summary: Summary) -> Iterator[str]:
    """What each model lost; then, once for each kind of loss, what to do about it."""
    seen = set()
    for model, title in summary.titles.items():
        results = summary.run_results(model)
        by_likelihood = all(result.mode == "ppl" for result in results if result.counts.unparsed)
        for where, counts in _affected(results, _ADVICE):
            lost = {kind: hits for kind in _ADVICE if (hits := getattr(counts, kind))}
            explained = {kind for kind in lost if is_explained(kind, counts) or (kind == "unparsed" and by_likelihood)}
            seen |= lost.keys() - explained
            low, high = bounds_of(result) if (result := summary.results.get((model, where))) else PERCENT
            stakes = (
                f"{hits:,} {kind.replace('_', ' ')} ({(high - low) * hits / counts.samples:.2f} points at stake)"
                for kind, hits in lost.items()
            )
            yield f"{title} on {where}: {', '.join(stakes)}."
    yield from (f"  {advice}" for kind, advice in _ADVICE.items() if kind in seen)


def _affected(results: list[Result], kinds: Collection[str]) -> list[tuple[str, Counts]]:
    """Each dataset that has one of these counts, or all together where that would be a long list."""
    hit = [(r.dataset, r.counts) for r in results if any(getattr(r.counts, kind) for kind in kinds)]
    if len(hit) <= _MOST_NAMED:
        return hit
    together = Counts()
    for result in results:
        together.add(result.counts)
    return [(f"{len(results)} datasets", together)]


def _names(datasets: list[str]) -> str:
    return ", ".join(datasets) if len(datasets) <= _MOST_NAMED else f"{len(datasets)} datasets"


def _coverage(summary: Summary) -> Iterator[str]:
    partial = [name for name in summary.datasets if name in summary.coverage]
    if len(partial) > _MOST_NAMED:
        yield f"Partial: {len(partial)} datasets ran only some of their questions."
    else:
        yield from (f"Partial: {name} covers {summary.coverage[name]}." for name in partial)
    scored = {dataset for (_, dataset), result in summary.results.items() if result.metrics}
    short = [name for name in summary.groups if summary.coverage.get(name, "").endswith("subsets")]
    for has_score, heading in ((True, "Partial, over only what ran"), (False, "Partial, so with no score")):
        if groups := [f"{name} ({summary.coverage[name]})" for name in short if (name in scored) == has_score]:
            yield f"{heading}: {', '.join(groups)}."
