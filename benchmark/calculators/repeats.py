"""What several samples of one question are worth. Each figure is the expectation over k of them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from math import comb

_MOST_SUBSETS = 500


def pass_at_k(samples: int, right: int, k: int) -> float:
    """The unbiased estimator of Chen et al. 2021."""
    return 1 - comb(samples - right, k) / comb(samples, k)


def pass_hat_k(samples: int, right: int, k: int) -> float:
    """The chance that k samples are all right (Yao et al. 2024)."""
    return comb(right, k) / comb(samples, k)


def majority_right_at_k(samples: int, right: int, k: int) -> float:
    """The chance that more than half of k samples are right. AISBench prints this as cons@k."""
    ways = sum(comb(right, hits) * comb(samples - right, k - hits) for hits in range(k // 2 + 1, k + 1))
    return ways / comb(samples, k)


def consensus_at_k(votes: Sequence[Hashable | None], right: Sequence[bool], k: int) -> float:
    """A majority vote over answers. None does not vote, and a tie earns its expected share."""
    if not any(right) or all(right):
        return float(right[0])
    cast = Counter(votes)
    merit = {
        vote: hits / cast[vote] for vote, hits in Counter(v for v, r in zip(votes, right, strict=True) if r).items()
    }
    subsets: Iterable[Sequence[Hashable | None]] = combinations(votes, k)
    if (count := comb(len(votes), k)) > _MOST_SUBSETS:
        generator, count = random.Random(0), _MOST_SUBSETS
        subsets = (generator.sample(votes, k) for _ in range(count))
    earned = 0.0
    for subset in subsets:
        if tally := Counter(vote for vote in subset if vote is not None):
            most = max(tally.values())
            winners = [vote for vote, received in tally.items() if received == most]
            earned += sum(merit.get(vote, 0.0) for vote in winners) / len(winners)
    return earned / count
