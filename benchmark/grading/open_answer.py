"""Decides whether a reply to an open question gives the reference as its answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from unicodedata import normalize

from .number import extract_number
from .numerals import NUMERAL, number_value
from .patterns import pattern
from .places import without_region
from .reply import DOUBT, last_sentence, revises
from .short_answer import extract_short_answer, extract_word, offers_rival, sentence_answers

REVISION = 3
_STRAIGHT = str.maketrans("’‘“”−", "''\"\"-")
_BOUND = pattern(r"(?i)\b(?:than|at (?:least|most)|over|under|before|after|between|up to)\W{1,4}$")
_YES_OR_NO = (("yes", "no"), ("true", "false"))
_PLAIN_NUMBER = pattern(r"-?\$?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?")  # 007 is a name


def gives_reference(reply: str, references: Sequence[str], question: str = "") -> bool:
    keys = set(map(_key, references))
    readings = list(_readings(reply, question))
    if not keys.isdisjoint(map(_key, [*readings, *map(without_region, readings)])):
        return True
    if any(isinstance(key, Fraction) for key in keys):
        return _number(reply) in keys
    said = (extract_word(reply, words) for words in _YES_OR_NO if not keys.isdisjoint(words))
    return not keys.isdisjoint(said) and not offers_rival(reply)


def mentions(reply: str, references: Sequence[str]) -> bool:
    text = _plain(reply)
    return any(re.search(rf"(?<![a-z0-9]){re.escape(_plain(each))}(?![a-z0-9])", text) for each in references)


def answer_key(reply: str) -> str:
    """The same for replies that give the same answer."""
    *_, narrowest = _readings(reply)
    return str(_key(without_region(narrowest)))


def _readings(text: str, question: str = "") -> Iterator[str]:
    """The whole reply; then what it states as its answer, or else what its first sentence offers."""
    yield text
    if (short := extract_short_answer(text)) and short.stated:
        yield short
        yield from sentence_answers(short, question)
        return
    yield from filter(None, [short])
    if not revises(text, 0, len(text)):
        yield from sentence_answers(text.lstrip(), question)


def _number(reply: str) -> Fraction | None:
    """As the type `number` reads it. Unless it is stated, it must be the last sentence's only one, or its result."""
    if not (found := extract_number(reply)) or not found.span:
        return number_value(found)
    start, end = last_sentence(reply)
    start = max(start, reply.rfind("=", start, end))
    is_alone = start <= found.span[0] and len(NUMERAL.findall(reply, start, end)) == 1
    if _BOUND.search(reply, max(0, found.span[0] - 16), found.span[0]):
        return None
    is_sure = found.stated or (is_alone and not DOUBT.search(reply, start) and not offers_rival(reply))
    return number_value(found) if is_sure else None


def _plain(answer: str) -> str:
    text = " ".join(normalize("NFC", answer).translate(_STRAIGHT).casefold().split()).removeprefix("answer:").strip()
    return text.lstrip("*`'\"").rstrip(" *_`'\".。!") or text


def _key(answer: str) -> str | Fraction:
    """Case, spacing, quotes, a full stop and a leading "the" do not count, nor how a number is written.

    Unlike SQuAD's rule it keeps the other signs, since `3.5` is not `35` and `C++` is not `C`.
    """
    text = _plain(answer)
    value = number_value(text) if len(text) < 100 and _PLAIN_NUMBER.fullmatch(text) else None
    return text.removeprefix("the ") if value is None else value
