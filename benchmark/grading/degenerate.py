"""Tells the output of a broken deployment from a wrong answer."""

from __future__ import annotations

_END, _LEAST_ROUNDS = 600, 4


def is_loop(text: str) -> bool:
    """Whether the text's end is one piece over and over, such as `!!!!` or a sentence. A number is an answer."""
    end = text[-_END:].strip()
    longest = len(end) // _LEAST_ROUNDS
    period = end.find(end[:longest], 1, 2 * longest)
    return period > 0 and end[period:] == end[:-period] and not (len(end) < 20 and end.isdigit())
