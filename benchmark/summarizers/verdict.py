"""Holds a run against a recipe's published scores."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from ..calculators.agreement import ASSUMED_SAMPLES, sampling_margin
from ..config.values import checked
from ..core.decision import CHECK_ADVICE
from ..core.errors import ConfigError, suggestion
from ..core.grades import Metric, Result
from .groups import find_metric
from .summary import Summary


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """A config's `recipe` dict."""

    source: str
    published: dict[str, dict[str, dict[str, int | float]]]  # model -> dataset or group -> metric -> score
    samples: int | dict[str, int] | None = None  # for each question, behind the published scores; or by dataset
    settings: dict[str, Any] = {}  # `max_out_len` and sampling values
    reference: str | None = None  # the row for a model whose name matches none
    ranked_on: str | None = None
    expected_ranking: list[str] = []
    unstated: list[str] = []

    @classmethod
    def parse(cls, cfg: dict[str, Any], reference: str | None) -> Recipe | None:
        if not cfg:
            return None
        recipe = checked(cfg, cls, "`recipe`")
        if reference and letters(reference) not in map(letters, recipe.published):
            hint = suggestion(reference, recipe.published) or f" It has: {', '.join(recipe.published)}."
            raise ConfigError(f"The recipe has no published scores for `{reference}`.{hint}")
        return recipe


def letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def named_in(names: Sequence[str], known: Sequence[str]) -> str | None:
    """The longest known name within the first of `names` that holds one: `org/Phi-3-mini-4k` is Phi3-mini."""
    for name in names:
        if found := [candidate for candidate in known if letters(candidate) in letters(name)]:
            return max(found, key=len)
    return None


def verdicts(
    summary: Summary, recipe: Recipe, model: str, reference: str, overridden: Sequence[str]
) -> Iterator[dict[str, Any]]:
    for dataset, scores in recipe.published[reference].items():
        if not (result := summary.results.get((model, dataset))):
            continue
        for name, published in scores.items():
            is_mean = name in ("pass@1", "accuracy")
            metric = find_metric(result, None if is_mean else name)
            verdict = {"model": model, "dataset": dataset, "metric": name, "reference": reference}
            verdict |= {"source": recipe.source}
            if not result.complete or not metric or metric.questions is None:
                why = f"The run has no {name}." if result.complete else "The run is incomplete."
                judged: dict[str, Any] = dict(measured=None, margin=None, verdict="none", basis=why, causes=[])
            else:
                judged = _judge(result, metric, published, recipe, is_mean)
                judged["causes"] = [] if judged["verdict"] == "consistent" else _causes(summary, result, overridden)
            yield {**verdict, "published": published, **judged}


def _judge(result: Result, metric: Metric, published: float, recipe: Recipe, is_mean: bool) -> dict[str, Any]:
    # Identical repeats are one sample, and a vote is one outcome for each question.
    ours = result.repeats if is_mean and metric.noise is not None and not result.identical_repeats else 1
    stated = recipe.samples.get(result.dataset) if isinstance(recipe.samples, dict) else recipe.samples
    theirs = (stated or ASSUMED_SAMPLES) if is_mean else 1
    share = result.questions / (result.benchmark_questions or result.questions)
    rounding = 0.5 * 10 ** -len(repr(published).partition(".")[2])
    margin = sampling_margin(metric, published, ours, theirs, share) + rounding
    gap = metric.value - published
    alone = "one sample a question" if result.repeats == 1 else "one outcome a question, from all its repeats,"
    basis = (
        f"The margin is the sampling noise of both runs, as measured over {ours} samples a question"
        if ours > 1
        else f"With {alone} the margin is the binomial bound, which errs on the wide side"
    )
    if is_mean:
        basis += f"; the paper's n is {theirs}" if stated else f"; the paper's n is unknown, and taken as {theirs}"
    return {
        "measured": round(metric.value, 2),
        "margin": round(margin, 2),
        "verdict": "consistent" if abs(gap) <= margin else "higher" if gap > 0 else "lower",
        "basis": basis + ("; it is wider because only part of the questions ran" if share < 1 else "") + ".",
    }


def _causes(summary: Summary, result: Result, overridden: Sequence[str]) -> list[str]:
    causes, counts = list(overridden), result.counts
    for count, what in (
        (counts.truncated, "were truncated by the output limit"),
        (counts.unparsed, "were unparsed"),
        (counts.rejected, "were rejected by the service"),
        (counts.prompts_cut, "were to a prompt that the server cut"),
        (counts.misread, "were misread by the published answer rule"),
        (counts.grader_timeouts, "made the grader time out"),
    ):
        if count:
            causes.append(f"{count:,} replies {what} ({100 * count / counts.samples:.2f} points at stake)")
    if result.benchmark_questions or "part of" in summary.coverage.get(result.dataset, ""):
        causes.append(f"only a subset ran: {summary.coverage[result.dataset]}")
    if result.identical_repeats:
        causes.append("all repeats are identical, so the server may ignore the temperature or fix the seed")
    return causes


def verdict_lines(verdict: dict[str, Any], title: str) -> Iterator[str]:
    against = f"{title} on {verdict['dataset']}, {verdict['metric']}: published {verdict['published']}"
    against += f" ({verdict['reference']})"
    if verdict["measured"] is None:
        yield f"No verdict for {against}. {verdict['basis']}"
        return
    measured = f"measured {verdict['measured']:.2f}: {verdict['verdict']} (margin ±{verdict['margin']:.2f})"
    yield f"Verdict for {against}, {measured}."
    if verdict["verdict"] != "consistent":
        causes = verdict["causes"] or ["the run shows none; check the weights, their precision and the chat template"]
        yield from (f"  Likely cause: {cause}." for cause in causes)
    if verdict["verdict"] == "lower":
        yield f"  {CHECK_ADVICE}"
    yield verdict["basis"]
