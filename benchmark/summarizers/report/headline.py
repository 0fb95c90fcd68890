"""The one sentence at the top of a page, which says which model is better."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..gap_tables import listed

Gap = Mapping[str, Any]  # a row of `comparisons`, as in the JSON


def headline(gaps: Sequence[Gap], titles: Mapping[str, str]) -> str | None:
    """`gaps` pair each of some models with each other. Only the paired test makes one better."""
    overall = [gap for gap in gaps if gap["level"] == "overall"]
    if not overall:
        return None
    sentence = _of_two(overall[0], titles) if len(overall) == 1 else _of_many(overall, titles)
    return sentence if all(gap["complete"] for gap in overall) else f"On the answers so far: {sentence}"


def _ahead_and_behind(gap: Gap) -> tuple[str, str]:
    return (gap["b"], gap["a"]) if gap["difference"] > 0 else (gap["a"], gap["b"])


def _of_two(gap: Gap, titles: Mapping[str, str]) -> str:
    ahead, behind = (titles[name] for name in _ahead_and_behind(gap))
    high, low = sorted((gap["score_a"], gap["score_b"]), reverse=True)
    figures = f"{high:.2f} against {low:.2f}, pooled over {gap['questions']:,} questions"
    if gap["significant"]:
        return f"{ahead} is better than {behind} ({figures})."
    return f"Neither {ahead} nor {behind} is shown to be better ({figures})."


def _of_many(gaps: Sequence[Gap], titles: Mapping[str, str]) -> str:
    leads = [_ahead_and_behind(gap)[0] for gap in gaps]
    best = max(leads, key=leads.count)
    own = [gap for gap in gaps if best in (gap["a"], gap["b"])]
    beaten = {_ahead_and_behind(gap)[1] for gap in own if gap["significant"]}
    close = [title for name, title in titles.items() if name != best and name not in beaten]
    if close:
        return f"{titles[best]} scores highest, but is not shown to be better than {listed(close)}."
    return f"{titles[best]} is better than each of the other {len(titles) - 1} models."
