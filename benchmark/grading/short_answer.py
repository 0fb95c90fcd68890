"""Finds an answer that is a few words of free text, or one word of a closed set."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from .extracted import Extracted
from .reply import NO_ANSWER, gives_up, is_asserted, read_reply

_STATEMENT = re.compile(
    r"(?im)\banswer[ *_]{0,4}(?:is\b[ *_]{0,4}:?|:)|^[#*_ ]{1,8}(?:final )?answer[*_ \r]{0,4}\n|<answer>|答案[是为]?:"
)
_DISPLAYED = re.compile(r"(?s)(\\\[|\$\$)\s{0,40}(.*?\S)\s{0,40}(\\\]|\$\$)")
# "This answer is based on the passage" describes an answer, and gives none.
_REMARK = re.compile(
    r"(?i)(?:based|derived|supported|found|taken|consistent|stated|given|obtained) (?:on|from|by|in|with)\b"
    r"|(?:helpful|obvious|clear|correct|right)\W{0,2}$"
)
_ITEM = re.compile(r"\s{0,8}(?:\d{1,2}[.)]|[-•]) (.*)")
# A short word before the stop may be an initial or a title, as in "J. K. Rowling" and "St. Louis".
_SENTENCE_END = re.compile(r"(?:(?<=[\w)\]\"]{6})|(?<=[a-z]{4})|(?<=\d))[.!] +(?=[A-Z])|\*\*|</answer>")
_CLAUSE_END = re.compile(r"(?<=[\w*)]{3})[.!]\s|[\n。]|,? (?:because|since)\b|, which\b")
_WRAPPED = re.compile(r"\\(?:boxed|text|textbf|mathrm)\{(.*)\}|\\\((.*)\\\)|\\\[(.*)\\\]|\${1,2}([^$]*)\${1,2}")
_BOXED = re.compile(r"\\boxed\{.*\}")
_MARKS = ' \t\r\n*_`"'
_LONGEST = 1000  # characters of a line that are looked at
_LAST_STATEMENTS = 8


def extract_short_answer(text: str) -> Extracted:
    """What follows the last "answer is" or "Answer:"; else the last box; else a reply's only line."""
    return read_reply(text, _short_answer)


def extract_word(text: str, words: Sequence[str]) -> Extracted:
    """One of `words`, such as yes and no: where the stated answer, the reply's end or its start gives it."""
    return read_reply(text, partial(_word, words=words))


def main_clause(text: str) -> str:
    """The first sentence, up to any reason that it gives."""
    return _CLAUSE_END.split(text[:_LONGEST], maxsplit=1)[0]


def _short_answer(text: str) -> Extracted:
    for statement in reversed(deque(_STATEMENT.finditer(text), _LAST_STATEMENTS)):
        answer = _unwrapped(_opening(text[statement.end() : statement.end() + _LONGEST]))
        is_remark = "is" in statement[0] and _REMARK.match(answer) and _STATEMENT.search(text, 0, statement.start())
        if answer and not is_remark and is_asserted(text, statement.start()):
            return _found(answer, "stated answer", text, statement.end())
    if (start := text.rfind("\\boxed{")) >= 0 and (box := _BOXED.match(text, start, start + _LONGEST)):
        return _found(_unwrapped(box[0]), "boxed", text, start)
    if len(text) <= _LONGEST and "\n" not in text.strip() and not gives_up(text):
        return _found(_unwrapped(text), "whole reply", text, 0, stated=False)
    return NO_ANSWER


def _opening(text: str) -> str:
    """The first sentence, or all the items of a list."""
    text = re.sub(r"^\s*```\w+\n", "", text).lstrip(_MARKS)
    lines = ("".join(formula.groups()) if (formula := _DISPLAYED.match(text)) else text).split("\n")
    if len(items := [item[1].strip(_MARKS) for item in takewhile(bool, map(_ITEM.match, lines)) if item]) > 1:
        return ", ".join(items)
    if "\\" in lines[0]:
        return re.split(r"(?<=[$}])\. (?=[A-Z])", lines[0], maxsplit=1)[0]
    return _SENTENCE_END.split(lines[0], maxsplit=1)[0]


def _word(text: str, words: Sequence[str]) -> Extracted:
    spelling = {word.lower(): word for word in words}
    word = f"(?i:({'|'.join(map(re.escape, words))}))"
    stated = _short_answer(text)
    if stated.stated and (match := re.match(rf"[\W_]{{0,12}}{word}(?![^\W_]|[*_]{{0,2}} (?:or|and) |/)", stated)):
        return Extracted(spelling[match[1].lower()], stated.rule, stated.span)
    # "No one said..." opens with a word of the set, and gives no answer.
    opening = re.compile(rf"[\W_]{{0,12}}{word}[*_]{{0,2}} ?(?:[,.;:!\r\n—–-]|$)")
    closing = re.compile(rf"(?:\bis|\bto|[,:])[\s*_`\"]{{1,6}}{word}[\s*_`\".!]{{0,6}}$")
    text = text.rstrip()
    last_line = text.rfind("\n") + 1
    for rule, match in (
        ("last line", opening.match(text, last_line)),
        ("leading word", opening.match(text)),
        ("closing word", closing.search(text, max(last_line, len(text) - 40))),
    ):
        if match and is_asserted(text, match.start(1)):
            return Extracted(spelling[match[1].lower()], rule, match.span(1), stated=False)
    return NO_ANSWER


def _unwrapped(line: str) -> str:
    """Without emphasis, quotes, LaTeX wrappers and the full stop."""
    for _ in range(4):
        line = line.strip(_MARKS).removesuffix(".").removesuffix("。").strip(_MARKS)
        if not (match := _WRAPPED.fullmatch(line)):
            break
        line = match[match.lastindex or 0]
    return line


def _found(answer: str, rule: str, text: str, start: int, stated: bool = True) -> Extracted:
    place = text.find(answer, start, start + _LONGEST)
    return Extracted(answer, rule, (place, place + len(answer)) if place >= 0 else None, stated)
