"""Finds which of a closed set of texts a reply gives: a class label, or an option's text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from .extracted import Extracted
from .patterns import pattern
from .reply import DOUBT, NO_ANSWER, gives_up, is_asserted, read_reply
from .short_answer import main_clause

_DECORATION = " \t\r\n*_`'\"“”.。!"
_MARKER = pattern(
    r"(?i)(?:\b(?:answer|label|category|class|classification|intent|sentiment)|答案|标签|类别|分类)",
    r"[*_\" ]{0,4}(?:(?:is\b|[是为])[*_ ]{0,4}:?|:)\s*",
)
_SHORT_REPLY = 400  # characters


def label_key(text: str) -> str:
    """`Card_Arrival` and `card arrival.` are one label."""
    plain = normalize("NFKC", text).replace("’", "'").casefold()
    return " ".join(plain.strip(_DECORATION).replace("_", " ").split()) or plain


def extract_label(text: str, labels: Sequence[str]) -> Extracted:
    """The label that the reply states or opens with; else the only one that a short reply mentions."""
    return read_reply(text, lambda reply: given_label(reply, labels) or only_label_named(reply, labels))


def given_label(text: str, labels: Sequence[str]) -> Extracted:
    """A label that is all of the reply, of its last statement of an answer, or of its first or last line."""
    if whole := exact_label(text, labels):
        return whole
    for marker in reversed(list(_MARKER.finditer(text))[-8:]):
        line = text[marker.end() :].partition("\n")[0]
        found = exact_label(line, labels) or only_label_named(main_clause(line), labels)
        if found and is_asserted(text, marker.start()):
            return Extracted(found, "stated label", (marker.end(), marker.end() + len(line)))
    lines = text.strip().split("\n")
    ends = {exact_label(line, labels) for line in (lines[0], lines[-1])} - {""}
    return Extracted(ends.pop(), "label on its own line", stated=False) if len(ends) == 1 else NO_ANSWER


def exact_label(text: str, labels: Sequence[str]) -> Extracted:
    if len(text) > 2 * _SHORT_REPLY:
        return NO_ANSWER
    marker = _MARKER.search(text, 0, 32)
    for said in (text, text[marker.end() :]) if marker and is_asserted(text, marker.start()) else (text,):
        # Some options differ only by case, as the genotypes `Aa` and `aa` do.
        same = [label for label in labels if label.strip() == said.strip()] or _by_key(tuple(labels)).get(
            label_key(said)
        )
        if same and len(same) == 1:
            return Extracted(same[0], "whole reply")
    return NO_ANSWER


@lru_cache(maxsize=8)
def _by_key(labels: tuple[str, ...]) -> dict[str, list[str]]:
    by_key: dict[str, list[str]] = {}
    for label in labels:
        by_key.setdefault(label_key(label), []).append(label)
    return by_key


def only_label_named(text: str, labels: Sequence[str]) -> Extracted:
    """The one label that a short reply asserts, where it mentions no other and doubts nothing."""
    if len(text) > _SHORT_REPLY or gives_up(text):
        return NO_ANSWER
    rest, named = text.lower().replace("_", " "), []
    for key, same in sorted(_by_key(tuple(labels)).items(), key=lambda item: -len(item[0])):  # "not spam" before "spam"
        if key.strip() and key in rest:
            word = re.compile(rf"(?<![a-z0-9.-]){re.escape(key)}(?![a-z0-9]|[.,]\d)")
            if place := word.search(rest):
                named += [(label, place.span()) for label in same]
                rest = word.sub(" " * len(key), rest)
    if len(named) != 1 or DOUBT.search(rest) or not is_asserted(text, named[0][1][0]):
        return NO_ANSWER
    return Extracted(named[0][0], "only label named", named[0][1], stated=False)
