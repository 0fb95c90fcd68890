"""Decides whether a reply to an open question gives the reference as its answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from .numerals import number_value
from .patterns import pattern
from .reply import DOUBT, revises
from .short_answer import extract_short_answer

_STRAIGHT = str.maketrans("’‘“”−", "''\"\"-")
_FIRST_SENTENCE = pattern(r"(?:(?!(?<=[\w*)]{3})[.!]\s)[^\n。]){0,400}")
_VERB = pattern(r"\b(?:is|are|was|were|[Ii]t's) (?:called |named )?|[是为]")
_BECAUSE = pattern(r",? (?:because|since)\b|, which\b")
# "Paris is the capital" says what Paris is; "Paris is a trap" and "Paris is too far north" do not answer.
_DEFINES = pattern(r"(?:the|its|his|her|their|our|your|what|where|who|when|\w+'s) |\w+?的")
_RIVAL = pattern(r"(?i)\b(?:or|but|however|though|although|also|former|second|while|whereas|instead)\b|[或但]")
_HEARSAY = pattern(r"(?i)\b(?:if|whether|some|many|might|often|mistake\w*|misconception)\b|如果|有人|误")
_PLAIN_NUMBER = pattern(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?")  # 007 is a name


def gives_reference(reply: str, references: Sequence[str]) -> bool:
    return not set(map(_key, references)).isdisjoint(map(_key, _readings(reply)))


def mentions(reply: str, references: Sequence[str]) -> bool:
    text = _plain(reply)
    return any(re.search(rf"(?<![a-z0-9]){re.escape(_plain(each))}(?![a-z0-9])", text) for each in references)


def answer_key(reply: str) -> str:
    """The same for replies that give the same answer."""
    *_, narrowest = _readings(reply)
    return _key(narrowest)


def _readings(text: str) -> Iterator[str]:
    """The whole reply; then what it states as its answer, or else either side of "is" in its first sentence."""
    yield text
    if (short := extract_short_answer(text)) and short.stated:
        yield short
        yield from _sides(short, short)
        return
    yield from filter(None, [short])
    if (sentence := _FIRST_SENTENCE.match(text.lstrip())) and not revises(text, 0, len(text)):
        yield from _sides(sentence[0].translate(_STRAIGHT), text)


def _sides(sentence: str, text: str) -> Iterator[str]:
    sentence = _BECAUSE.split(sentence, maxsplit=1)[0]
    if not (verbs := list(_VERB.finditer(sentence))):
        return
    subject, predicate = sentence[: verbs[0].start()], sentence[verbs[0].end() :]
    is_doubted = DOUBT.search(predicate) or _HEARSAY.search(predicate) or _RIVAL.search(text, verbs[0].end())
    if _DEFINES.match(predicate) and not is_doubted:
        yield subject
    if not any(doubt.search(sentence, 0, verbs[-1].end()) for doubt in (DOUBT, _HEARSAY)):
        yield sentence[verbs[-1].end() :]


def _plain(answer: str) -> str:
    text = " ".join(normalize("NFC", answer).translate(_STRAIGHT).casefold().split()).removeprefix("answer:").strip()
    return text.lstrip("*`'\"").rstrip(" *_`'\".。!") or text


def _key(answer: str) -> str:
    """Case, spacing, quotes and a full stop do not count, nor how a number is written.

    Unlike SQuAD's rule it keeps the other signs, since `3.5` is not `35` and `C++` is not `C`.
    """
    text = _plain(answer)
    return f"={number_value(text)}" if len(text) < 100 and _PLAIN_NUMBER.fullmatch(text) else text
