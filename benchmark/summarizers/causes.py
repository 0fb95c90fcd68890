"""Who answered, and what the replies themselves show of a fault in the deployment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..core.grades import Counts, Result

_CHECK = "Check the server's weights, precision and chat template; --mode check probes them."


def answered_by(results: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.answered_by))


def deployment_notes(title: str, results: Sequence[Result]) -> Iterator[str]:
    counts, names = Counts(), answered_by(results)
    for result in results:
        counts.add(result.counts)
    if counts.other_model:
        yield (
            f"{title}: {counts.other_model:,} answers came from another model, and are kept but not scored. "
            f"The replies name `{'`, `'.join(names)}`."
        )
    elif names and names != [title]:
        yield f"{title}: answered by `{'`, `'.join(names)}`."
    if counts.limits_lowered:
        yield (
            f"{title}: {counts.limits_lowered:,} replies had a lowered output limit, to fit the server's context. "
            "Once that is larger, --reuse asks again for those that were cut."
        )
    if counts.looping:
        yield (
            f"{title}: {counts.looping:,} of {counts.samples:,} replies are degenerate: a loop that repeats one "
            f"character or phrase.{' ' + _CHECK if 2 * counts.looping > counts.samples else ''}"
        )
    elif same := [result.dataset for result in results if result.one_reply]:
        where = same[0] if len(same) == 1 else f"{len(same)} datasets"
        yield f"{title} on {where}: every question got the same reply, whatever it asked. {_CHECK}"
    by_likelihood = [result.counts for result in results if result.mode == "ppl"]
    if letterless := sum(each.unparsed for each in by_likelihood):
        yield (
            f"{title}: on {letterless:,} of {sum(each.samples for each in by_likelihood):,} questions, no option's "
            "letter was among the server's likeliest next tokens. They count as unparsed, and so as wrong."
        )
    if counts.only_reasoning:
        yield (
            f"{title}: {counts.only_reasoning:,} finished replies are wholly in `reasoning`, which is never graded. "
            "Check that the server's reasoning parser suits this model and its thinking mode."
        )


def is_explained(kind: str, counts: Counts) -> bool:
    """Whether those faults account for this kind of loss, so that the usual advice would mislead."""
    explained = {"truncated": counts.looping + counts.episodes_cut, "unparsed": counts.looping + counts.only_reasoning}
    return kind in explained and explained[kind] >= getattr(counts, kind)
