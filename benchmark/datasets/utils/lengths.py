"""What the long-context benchmarks share: their lengths, and scores for each kind of question."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from ...config.options.long_context import LONGEST_CONTEXT, SHORTEST_CONTEXT
from ...core.errors import ConfigError

Key = TypeVar("Key")
_MOST_SAMPLES = 10_000


def checked_lengths(lengths: Sequence[int] | int, samples: int = 1) -> list[int]:
    given = list(lengths) if isinstance(lengths, (list, tuple)) else [lengths]
    whole = [length for length in given if isinstance(length, int) and SHORTEST_CONTEXT <= length <= LONGEST_CONTEXT]
    if not given or len(whole) < len(given):
        raise ConfigError(f"`context_lengths` must list whole numbers from {SHORTEST_CONTEXT} to {LONGEST_CONTEXT:,}.")
    if not isinstance(samples, int) or not 1 <= samples <= _MOST_SAMPLES:
        raise ConfigError(f"`samples` must be a whole number from 1 to {_MOST_SAMPLES:,}.")
    return sorted(set(whole))


def means(scores: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    by_key: dict[Key, list[float]] = defaultdict(list)
    for key, score in scores:
        by_key[key].append(score)
    return {key: fmean(values) for key, values in by_key.items()}
