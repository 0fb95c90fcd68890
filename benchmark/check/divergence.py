"""How far two sets of greedy replies are apart: KL(reference ‖ other), up to where each pair parts."""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from ..core.replies import Reply, TokenLogprob
from .markers import is_end_of_turn
from .server import generated, is_undecoded

LEAST_PROMPTS = 10  # for an interval
MOST_UNSEEN = 3  # prompts. Noise can tip a near tie with an end of turn, which not every server lists
_LEAST_PROBABILITY = 1e-6
_MASKED = -1000  # servers write minus infinity as -9999 or the like
_RESAMPLES = 2000


class Place(Struct, frozen=True):
    """A position at which both replies had the same text behind them."""

    token: str  # the reference's
    other: str
    kl: float | None  # None where it cannot be measured, or in a stock opening


class Divergence(Struct, frozen=True):
    places: list[list[Place]]  # for each prompt
    kl: float | None  # in nats a token, pooled over all positions
    interval: tuple[float, float] | None
    agreement: float | None  # the share of positions with the same chosen token
    prompts: int  # that were measured
    positions: int

    def prompts_above(self, kl: float) -> list[int]:
        """Those with more than that at some position."""
        return [n for n, places in enumerate(self.places) if any((place.kl or 0) > kl for place in places)]


def name_of(token: str) -> str:
    """Servers spell the end of a turn, and a part of a character, in different ways. Here all are empty."""
    return "" if is_end_of_turn(token) or "\ufffd" in token else token


def _is_several_tokens(entry: TokenLogprob) -> bool:
    """llama-server lists such a character once, with the alternatives to its last piece."""
    return not entry.token.isascii() and all(token != entry.token for token, _ in entry.top)


def probabilities(entry: TokenLogprob) -> dict[str, float] | None:
    """The likeliest tokens at a position. None if the list is not the model's raw distribution."""
    listed = [(token, logprob) for token, logprob in entry.top if logprob > _MASKED]
    if len(listed) < 2 or any(logprob > 0.01 for _, logprob in listed):
        return None
    merged: dict[str, float] = defaultdict(float)
    for token, logprob in listed:
        merged[name_of(token)] += math.exp(logprob)
    return None if _is_several_tokens(entry) or sum(merged.values()) > 1.02 else dict(merged)


def has_logprobs(replies: Sequence[Reply]) -> bool:
    """Speculative decoding can leave most positions without."""
    entries = [entry for reply in replies for entry in reply.logprobs if not _is_several_tokens(entry)]
    usable = sum(probabilities(entry) is not None for entry in entries)
    return 2 * usable > len(entries) and 2 * sum(bool(reply.logprobs) for reply in replies) > len(replies)


def kl_of(reference: dict[str, float], other: dict[str, float]) -> float:
    """The least KL that two lists of likeliest tokens allow. Tokens that one list lacks are merged."""
    shared = [token for token in reference if token in other]
    pairs = [(reference[token], other[token]) for token in shared]
    rest, other_rest = (
        max(_LEAST_PROBABILITY, 1 - sum(side[token] for token in shared)) for side in (reference, other)
    )
    if dropped := [probability for token, probability in reference.items() if token not in other]:
        # They have no more than the other list leaves over. Otherwise, lists with nothing in common would score 0.
        most = max(_LEAST_PROBABILITY, 1 - sum(other.values()))
        if most < other_rest * min(1, sum(dropped) / rest):
            pairs.append((sum(dropped), most))
            rest, other_rest = rest - sum(dropped), other_rest - most
    pairs.append((rest, other_rest))
    return max(0.0, sum(p * math.log(p / max(q, 1e-300)) for p, q in pairs if p > 0))


def _places(reference: Reply, other: Reply, opening: int) -> list[Place]:
    places = []
    for position, (ours, theirs) in enumerate(zip(reference.logprobs, other.logprobs, strict=False)):
        token, other_token = name_of(ours.token), name_of(theirs.token)
        expected, found = probabilities(ours), probabilities(theirs)
        counts = position >= opening or token != other_token
        places.append(Place(token, other_token, kl_of(expected, found) if expected and found and counts else None))
        if token != other_token or not token:  # two parts of characters may differ unseen
            break
    return places


def parted_unseen(references: Sequence[Reply], others: Sequence[Reply]) -> list[int]:
    """The pairs that differ where there are no probabilities to compare, so that KL knows nothing of it.

    One reply was rejected, ended early with no entry for its end, or came without usable log-probabilities.
    Or its tokens are right, and its text is lost.
    """
    return [n for n, pair in enumerate(zip(references, others, strict=False)) if _parts_unseen(*pair)]


def _lacks_text(reply: Reply) -> bool:
    return not generated(reply).strip() or is_undecoded(reply)


def _parts_unseen(reference: Reply, other: Reply) -> bool:
    if _lacks_text(reference) != _lacks_text(other):
        return True
    if places := _places(reference, other, 0):
        last = places[-1]
        if not (last.token and last.other and (last.token + last.other).isascii()):  # an end, or parts of characters
            return False
        if last.token != last.other:
            return last.kl is None
        if len(reference.logprobs) == len(other.logprobs):  # the same tokens, however they were parsed
            return False
    shorter, longer = sorted((reference, other), key=lambda reply: len(generated(reply)))
    start, whole = generated(shorter).strip(), generated(longer).strip()
    return start != whole and not (shorter.finish_reason == "length" and whole.startswith(start))


def _stock_openings(replies: Sequence[Reply]) -> list[int]:
    """How many first tokens each reply shares with a third of them. Those say little of the model's state."""
    tokens = [tuple(entry.token for entry in reply.logprobs) for reply in replies]
    openings = [[each[: length + 1] for length in range(len(each))] for each in tokens]
    seen = Counter(opening for each in openings for opening in each)
    return [sum(3 * seen[opening] > len(replies) for opening in each) for each in openings]


def divergence(references: Sequence[Reply], others: Sequence[Reply], skip_openings: bool = False) -> Divergence:
    openings = _stock_openings(references) if skip_openings else [0] * len(references)
    places = [_places(*each) for each in zip(references, others, openings, strict=False)]
    measured = [values for each in places if (values := [place.kl for place in each if place.kl is not None])]
    totals = [(sum(values), len(values)) for values in measured]
    compared = [place.token == place.other for each in places for place in each if place.kl is not None]
    if not totals:
        return Divergence(places, None, None, None, 0, 0)
    interval = _interval(totals) if len(totals) >= LEAST_PROMPTS else None
    return Divergence(places, _pooled(totals), interval, sum(compared) / len(compared), len(totals), len(compared))


def _pooled(totals: Sequence[tuple[float, int]]) -> float:
    """A mean of the prompts' means would overweight those that part early."""
    return sum(total for total, _ in totals) / sum(count for _, count in totals)


def _interval(totals: Sequence[tuple[float, int]]) -> tuple[float, float]:
    """95%, from resampling whole prompts."""
    generator = random.Random(0)
    means = sorted(_pooled(generator.choices(totals, k=len(totals))) for _ in range(_RESAMPLES))
    return means[_RESAMPLES // 40], means[-_RESAMPLES // 40]


def shown(measured: Divergence) -> str:
    if measured.kl is None or not measured.interval:
        return "unknown"
    return "{:.2g} (95% interval {:.2g} to {:.2g})".format(measured.kl, *measured.interval)
