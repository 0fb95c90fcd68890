"""The order of a run's models beside a recipe's expected one, and which of its gaps are real."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from .gap_tables import interval_text, p_text
from .groups import find_metric
from .model_run import covered
from .pairing import BY_SUBJECT, POOLED, Pair, ScoreDifference, judged
from .summary import Summary


def rank(
    summary: Summary, pairs: Sequence[Pair], ranked_on: str | None, expected: Sequence[str], known_as: Mapping[str, str]
) -> dict[str, Any] | None:
    """`known_as` gives a model's name in `expected`. None unless two models have a final score."""
    if not any(dataset == ranked_on for _, dataset in summary.results):
        ranked_on = None
    gaps = judged([gap for pair in pairs if (gap := _gap(summary, pair, ranked_on)) and gap.complete])
    if not gaps:
        return None
    scores = {gap.a: gap.score_a for gap in gaps} | {gap.b: gap.score_b for gap in gaps}
    order = sorted((model for model in summary.titles if model in scores), key=lambda model: -scores[model])
    place = {model: expected.index(name) for model, name in known_as.items()}
    # For each pair of known models: the lead of the one that should be ahead.
    leads = [
        (gap.difference if place[gap.b] < place[gap.a] else -gap.difference, gap.significant)
        for gap in gaps
        if gap.a in place and gap.b in place and place[gap.a] != place[gap.b]
    ]
    if not leads:
        agreement = "not comparable: fewer than two models have a name from the expected ranking"
    elif all(lead > 0 for lead, _ in leads):
        agreement = "as expected"
    elif any(lead < 0 and real for lead, real in leads):
        agreement = "not as expected, by a gap that these questions can tell apart"
    else:
        agreement = "not as expected, but only by gaps that these questions cannot tell apart"
    return {
        "on": gaps[0].dataset,
        "questions": gaps[0].questions,
        "expected": list(expected),
        "measured": [{"model": m, "score": round(scores[m], 2), "known_as": known_as.get(m)} for m in order],
        "agreement": agreement,
        "gaps": msgspec.to_builtins(gaps),
    }


def _gap(summary: Summary, pair: Pair, ranked_on: str | None) -> ScoreDifference | None:
    """A group that is a plain mean over subjects is tested as one; otherwise each question counts alike."""
    wanted = covered(ranked_on, summary.groups) if ranked_on else list(pair.datasets)
    sizes = {dataset: pair.datasets[dataset].whole.questions for dataset in wanted if dataset in pair.datasets}
    group = summary.results.get((pair.a.name, ranked_on or ""))
    by_subject = group and find_metric(group, "naive_average")
    weights = {dataset: 1 / size if by_subject else 1.0 for dataset, size in sizes.items()}
    if not weights:
        return None
    gap = pair.gap(ranked_on or "all questions", "overall", weights)
    gap.mean = BY_SUBJECT if by_subject else POOLED
    return gap


def ranking_lines(ranking: Mapping[str, Any], titles: Mapping[str, str]) -> Iterator[str]:
    measured, last = "", None
    for entry in ranking["measured"]:
        sign = "" if last is None else " = " if entry["score"] == last else " > "
        measured, last = f"{measured}{sign}{titles[entry['model']]} ({entry['score']:.2f})", entry["score"]
    yield f"Ranking on {ranking['on']}: {ranking['agreement']}."
    yield f"  Measured: {measured}"
    yield f"  Kind of mean: {ranking['gaps'][0]['mean']}"
    yield f"  Expected: {' > '.join(ranking['expected'])}"
    for gap in msgspec.convert(ranking["gaps"], list[ScoreDifference]):
        yield (
            f"  {ranking['questions']:,} questions {'can' if gap.significant else 'cannot'} tell {titles[gap.b]} from "
            f"{titles[gap.a]}: {gap.difference:+.2f} points ({interval_text(gap)}, "
            f"corrected p = {p_text(gap.p_corrected)})."
        )
