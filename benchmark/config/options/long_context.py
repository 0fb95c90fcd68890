"""The options of long prompts."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError
from dataclasses import dataclass

from .flag import flag, number

SHORTEST_CONTEXT, LONGEST_CONTEXT = 256, 2**24


def _tokens(text: str) -> int:
    if not (given := re.fullmatch(r"(\d{1,9})([km]?)", re.sub("[,_](?=\\d{3}\\b)", "", str(text).strip().lower()))):
        raise ArgumentTypeError(f"`{text}` is not a number of tokens, such as 4096 or 128k")
    tokens = int(given[1]) * {"": 1, "k": 2**10, "m": 2**20}[given[2]]
    return int(number(int, SHORTEST_CONTEXT, LONGEST_CONTEXT)(str(tokens)))


@dataclass(frozen=True)
class LongContext:
    """Long context"""

    context_lengths: list[int] | None = flag(
        "the lengths of ruler, needle and mrcr, such as 4096 128k", type=_tokens, nargs="+", metavar="N"
    )
    max_prompt_tokens: int | None = flag("cut the middle out of longer prompts", type=_tokens, metavar="N")
