"""Seeded random orders of questions. They go by hashes, so no version of Python and no order of rows changes them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def draw(seed: int, purpose: str, key: str) -> float:
    """A number between 0 and 1. Draws for different purposes are independent."""
    digest = hashlib.sha256(f"{seed} {purpose} {key}".encode()).digest()
    return int.from_bytes(digest[:6], "big") / 2**48


def in_proportion(subjects: Iterable[Sequence[Item]], key: Callable[[Item], str], seed: int) -> list[Item]:
    """An order whose every beginning is a random sample, with each subject in proportion to its size.

    A subject's questions are shuffled and spaced evenly along the order. They start at a random offset, so that
    a question of a small subject has the same chance as any other, even where its subject's share is under one.
    """
    placed = []
    for items in subjects:
        shuffled = sorted(items, key=lambda item: draw(seed, "sample", key(item)))
        offset = draw(seed, "offset", min(map(key, items)))
        placed += [((place + offset) / len(items), item) for place, item in enumerate(shuffled)]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]
