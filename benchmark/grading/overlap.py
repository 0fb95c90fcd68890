"""Exact match and token F1 between short texts."""

from __future__ import annotations

import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal

from .patterns import pattern

REVISION = 2
Tokenizer = Callable[[str], list[str]]
_ARTICLES = frozenset(("a", "an", "the"))
_SIGN = pattern(r"[^\w\s]|_")
# Chinese and Japanese are written without spaces, so each character is a token.
_TOKEN = pattern(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")
# A hyphen after a word or a number is no sign: "F-16", "21-17". Nor are 007 and 1.2.3 numbers.
_NUMBER = pattern(
    r"(?:(?<![\w)%-])([-−–])[$€£]?|(?<![a-z\d])(?<!\d[.,]))"
    r"((?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?|(?<![\w.])\.\d+)(?![a-z\d]|[.,]\d)"
)


def without_punctuation(text: str) -> str:
    return _SIGN.sub(lambda sign: "" if _is_punctuation(sign[0]) else sign[0], text)


def _is_punctuation(sign: str) -> bool:
    return sign in string.punctuation or unicodedata.category(sign).startswith("P")


def answer_tokens(text: str, words: Tokenizer | None = None) -> list[str]:
    """Each number by its value, and the `words` between them: by default, as SQuAD has them."""
    words, (before, *rest) = words or _words, _NUMBER.split(text.lower())
    tokens = words(before)
    for sign, digits, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        plain = f"{Decimal(digits.replace(',', '')):f}"
        plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
        tokens += [f"-{plain}" if sign else plain, *words(after)]
    return tokens or squad_tokens(text)


def _words(text: str) -> list[str]:
    return [word for word in _TOKEN.findall(without_punctuation(text)) if word not in _ARTICLES]


def squad_tokens(text: str) -> list[str]:
    """SQuAD's normalisation (Rajpurkar et al. 2016): lower case, no punctuation, no articles. So 2.75 is 275.

    A text of nothing but these, such as "A" or "+", is kept, so that it equals only itself.
    """
    text = text.lower()
    return _words(text) or _TOKEN.findall(without_punctuation(text)) or text.split()


def normalize_answer(text: str) -> str:
    return " ".join(answer_tokens(text))


def best_overlap(answer: str, references: Iterable[str], tokens: Tokenizer = answer_tokens) -> tuple[bool, float]:
    """Whether it matches a reference exactly, and its highest token F1, from 0 to 1."""
    given, best = tokens(answer), 0.0
    counts = Counter(given)
    for expected in map(tokens, references):
        if given == expected:
            return True, float(bool(given))
        if not counts.keys().isdisjoint(expected):
            best = max(best, 2 * (counts & Counter(expected)).total() / (len(given) + len(expected)))
    return False, best
