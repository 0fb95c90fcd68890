"""Decides whether a reply to an open question gives the reference as its answer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from .numerals import number_value
from .patterns import pattern
from .reply import DOUBT, is_asserted, revises
from .short_answer import extract_short_answer, main_clause

_STRAIGHT = str.maketrans("’‘“”−", "''\"\"-")
_VERB = pattern(r"\b(?:is|are|was|were|[Ii]t's) (?:called |named )?|[是为]")
# "Paris is the capital" says what Paris is; "Paris is a trap" and "Paris is too far north" do not answer.
_DEFINES = pattern(r"(?:the|its|his|her|their|our|your|what|where|who|when|\w+'s) |\w+?的")
_RIVAL = pattern(r"(?i)\b(?:or|but|however|though|although|also|former|second|while|whereas|instead)\b|[或但]")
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
    if not revises(text, 0, len(text)):
        yield from _sides(text.lstrip(), text)


def _sides(statement: str, text: str) -> Iterator[str]:
    sentence = main_clause(statement).translate(_STRAIGHT)
    if not (verbs := list(_VERB.finditer(sentence))):
        return
    subject, predicate = sentence[: verbs[0].start()], sentence[verbs[0].end() :]
    is_doubted = (
        DOUBT.search(predicate) or not is_asserted(sentence, len(sentence)) or _RIVAL.search(text, verbs[0].end())
    )
    if _DEFINES.match(predicate) and not is_doubted:
        yield subject
    if not DOUBT.search(sentence, 0, verbs[-1].end()) and is_asserted(sentence, verbs[-1].end()):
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
