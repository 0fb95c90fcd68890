"""Finds how much of something fits in a number of tokens, with few counts, since a long text is slow to count."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable

_STEP_BACK, _NEAR_ENOUGH = 0.97, 0.95


async def largest_fit(
    tokens_at: Callable[[int], Awaitable[int | None]],
    room: int,
    slack: float,
    start: int,
    least: int = 1,
    most: float = math.inf,
) -> int | None:
    """A size that leaves no more than `slack` tokens unused, or else no room for one more. None if `least` is too much.

    `tokens_at` gives None where a server refuses a prompt for its length. If the room is beyond the server's context,
    such a size is returned, since a much shorter prompt must not stand for it.
    """
    fitting, fitting_tokens, too_large = least - 1, 0, most + 1
    first: tuple[int, int] | None = None
    size, refused = start, False
    while too_large - fitting > 1:
        size = int(min(max(size, fitting + 1), too_large - 1))
        if (tokens := await tokens_at(size)) is None:
            if refused or size == least:
                return fitting if fitting_tokens >= _NEAR_ENOUGH * room else size
            too_large, size, refused = size, int(size * _STEP_BACK), True
            continue
        first = first or (size, tokens)
        apart = abs(size - first[0]) > size / 10 and tokens != first[1]
        each = abs((tokens - first[1]) / (size - first[0])) if apart else tokens / size
        if tokens > room:
            too_large = size
        elif room - tokens <= slack or (apart and room - tokens < each):
            return size
        else:
            fitting, fitting_tokens = size, tokens
        size += math.floor((room - slack / 2 - tokens) / each)
    return fitting if fitting >= least else None
