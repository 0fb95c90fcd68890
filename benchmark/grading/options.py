"""Reads a choice with the options' texts in view, so that a reply may give a text in place of a letter."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from ..core.grades import Row
from .choice import extract_choice
from .extracted import Extracted
from .label import exact_label, extract_label
from .patterns import pattern
from .reasoning import without_thoughts
from .reply import NO_ANSWER

REVISION = 2
_ONLY_A_LETTER = pattern(r"\s*(?:(?i:answer: |the answer is )?\(?[A-Za-z]\)?\.?)\s*")
_LEAD_IN = 60  # characters around an option's text in a reply that gives nothing else
_JOINT = r"""(?:[ *'"]{0,4}(?:,? ?(?:and|&)|[,;，、和]|\n{1,2}(?:- )?)[ *'"]{0,4}(?:[Oo]ption )?| )"""
# AISBench's and OpenCompass's names for the columns, from the first option on.
_COLUMNS = (
    tuple(ascii_uppercase),
    tuple(f"text{letter}" for letter in "ABCDE"),
    ("only_option1", "only_option2"),
    ("sol1", "sol2"),
)


def row_options(row: Row) -> list[str]:
    """From the columns `A`, `B`, ..., or a list in `options` or `choices`. Empty if the row has neither."""
    for names in _COLUMNS:
        texts = []
        for name in names:
            if (text := row.get(name)) is None or text == "":
                break
            texts.append(str(text))
        if texts:
            return texts
    listed = row.get("options") or row.get("choices")
    return list(map(str, listed)) if isinstance(listed, (list, tuple)) else []


def extract_option(text: str, letters: Iterable[str], texts: Sequence[str]) -> Extracted:
    """The letter of the option that a reply chose, by that letter or by the option's text."""
    letters = list(map(str, letters))
    by_letter = extract_choice(text, letters)
    if len(texts) < 2 or (by_letter and _ONLY_A_LETTER.fullmatch(text)):
        return by_letter
    if by_letter and len(text) > max(map(len, texts)) + _LEAD_IN:
        return by_letter
    # An option such as "A. thaliana" or "Vitamin C" must not be read as a letter.
    said = exact_label(text, texts) or (NO_ANSWER if by_letter.rule else extract_label(text, texts))
    if not said or (position := texts.index(said)) >= len(letters):
        return by_letter
    return Extracted(letters[position], "option text", said.span, said.stated)


def extract_options(text: str, letters: str, texts: Sequence[str]) -> Extracted:
    """The letters, in order, of all the options that a reply chose. A list of them is read as one letter would be."""
    reply = without_thoughts(text)
    reply = reply.upper() if re.fullmatch(r"\W*[a-z](?:\W+[a-z])+\W*", reply) else reply  # "a, c"
    quoted = "|".join(re.escape(option.strip()) for option in sorted(texts, key=len, reverse=True)) or "(?!)"
    item = rf"\(?(?<![A-Za-z0-9])([{letters}]{{1,{len(letters)}}})(?![A-Za-z0-9])\)?(?:[.:]?\** \(?(?:{quoted})\)?)?"
    folded, lists = "", {}  # each list's letters, by the place of the one that stands for it
    place = 0
    for listed in re.finditer(rf"{item}(?:{_JOINT}(?![{letters}] is\b){item})*", reply):
        chosen = "".join(re.findall(item, listed[0]))
        if len(chosen) > 1:
            folded += reply[place : listed.start()] + "("
            lists[len(folded)] = "".join(sorted(set(chosen)))
            folded, place = f"{folded}{chosen[-1]})", listed.end()
    if found := extract_option(folded + reply[place:], letters, texts):
        return Extracted(lists.get(found.span[0], found) if found.span else found, found.rule, None, found.stated)
    named = [exact_label(part, texts) for part in re.split(r",? and |[,;，、\n]", reply[:1000].strip())]
    if not all(named):
        return NO_ANSWER
    return Extracted("".join(sorted({letters[texts.index(option)] for option in named})), "option text")
