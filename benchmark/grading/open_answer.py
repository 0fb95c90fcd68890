"""Decides whether a reply to an open question gives the reference as its answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from unicodedata import normalize

from .number import extract_number
from .numerals import NUMERAL, number_value
from .patterns import pattern
from .reply import DOUBT, is_asserted, last_sentence, revises
from .short_answer import extract_short_answer, extract_word, main_clause

REVISION = 2
_STRAIGHT = str.maketrans("’‘“”−", "''\"\"-")
_VERB = pattern(r"\b(?:is|are|was|were|[Ii]t's) (?:called |named )?|[是为]")
# "Paris is the capital" says what Paris is; "Paris is a trap" and "Paris is too far north" do not answer.
_DEFINES = pattern(r"(?:the|its|his|her|their|our|your|what|where|who|when|\w+'s) |\w+?的")
_CONTRAST = pattern(
    r"(?i)\b(?:or|but|however|though|although|(?<!it is )(?<!it's )also|former|second|while|whereas|instead)\b|[或但]",
    r"|\band (?-i:[A-Z])\w* (?:is|was)\b",
)
# The reply offers another candidate, before or after the one that was read.
_RIVAL = pattern(
    r"(?i)\b(?:another (?:is|candidate|possib\w+)|(?:could|might|may) (?:also be (?!\w+ed\b)|be \W*(?-i:[A-Z\d])))",
    r"|[.\n] {0,4}(?:or|maybe|perhaps|alternatively)\b|\bor it\b|也可能",
)
_BOUND = pattern(r"(?i)\b(?:than|at (?:least|most)|over|under|before|after|between|up to)\W{1,4}$")
_YES_OR_NO = (("yes", "no"), ("true", "false"))
_PLAIN_NUMBER = pattern(r"-?\$?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?")  # 007 is a name


def gives_reference(reply: str, references: Sequence[str]) -> bool:
    keys = set(map(_key, references))
    if not keys.isdisjoint(map(_key, _readings(reply))):
        return True
    if any(isinstance(key, Fraction) for key in keys):
        return _number(reply) in keys
    said = (extract_word(reply, words) for words in _YES_OR_NO if not keys.isdisjoint(words))
    return not keys.isdisjoint(said) and not _RIVAL.search(reply)


def mentions(reply: str, references: Sequence[str]) -> bool:
    text = _plain(reply)
    return any(re.search(rf"(?<![a-z0-9]){re.escape(_plain(each))}(?![a-z0-9])", text) for each in references)


def answer_key(reply: str) -> str:
    """The same for replies that give the same answer."""
    *_, narrowest = _readings(reply)
    return str(_key(narrowest))


def _readings(text: str) -> Iterator[str]:
    """The whole reply; then what it states as its answer, or else either side of "is" in its first sentence."""
    yield text
    if (short := extract_short_answer(text)) and short.stated:
        yield short
        yield from _sides(short, short)
        return
    yield from filter(None, [short])
    if not revises(text, 0, len(text)):
        yield from _sides(text.lstrip(), text)


def _number(reply: str) -> Fraction | None:
    """As the type `number` reads it. Unless it is stated, it must be the last sentence's only one, or its result."""
    if not (found := extract_number(reply)) or not found.span:
        return number_value(found)
    start, end = last_sentence(reply)
    start = max(start, reply.rfind("=", start, end))
    is_alone = start <= found.span[0] and len(NUMERAL.findall(reply, start, end)) == 1
    if _BOUND.search(reply, max(0, found.span[0] - 16), found.span[0]):
        return None
    is_sure = found.stated or (is_alone and not DOUBT.search(reply, start) and not _RIVAL.search(reply))
    return number_value(found) if is_sure else None


def _sides(statement: str, text: str) -> Iterator[str]:
    sentence = main_clause(statement).translate(_STRAIGHT)
    if not (verbs := list(_VERB.finditer(sentence))) or _RIVAL.search(text):
        return
    subject, predicate = sentence[: verbs[0].start()], sentence[verbs[0].end() :]
    is_doubted = (
        DOUBT.search(predicate) or not is_asserted(sentence, len(sentence)) or _CONTRAST.search(text, verbs[0].end())
    )
    if _DEFINES.match(predicate) and not is_doubted:
        yield subject
    if not DOUBT.search(sentence, 0, verbs[-1].end()) and is_asserted(sentence, verbs[-1].end()):
        yield (rest := sentence[verbs[-1].end() :])
        yield re.sub(r"^(?:\w+(?:ed|en|lt|de) )?(?:by|in) ", "", rest)  # "was written by Homer", "is in Paris"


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
