"""Finds the expression that a reply gives as its answer."""

from __future__ import annotations

import re

from .boxed import final_boxes
from .extracted import Extracted
from .number import extract_number
from .patterns import pattern
from .reply import (
    ANSWER_NOTE,
    NO_ANSWER,
    NOT_THIS_BUT,
    gives_up,
    is_asserted,
    is_counterfactual,
    last_sentence,
    read_reply,
    revises,
)

REVISION = 2
_MARKER = pattern(
    rf"(?i)\banswer{ANSWER_NOTE}"
    r"(?:[*_\"' ]{0,4}:|(?: to (?:[-+*/\w ]|\"[^\"\n]{1,200}\"){1,30}?)? (?:is|are|should be|would be)\b[*_ ]{0,4}:?"
    r"|[*_ ]{0,4}(?=\r?\n))"
    rf"|<answer>|答案(?:应该?|應該?|就)?{NOT_THIS_BUT}[*_ ]{{0,4}}(?:[是为為]:?|:)|(?m:^####(?= ?-?\d))"
)
_FORMULA = pattern(
    r"\$\$([^$]{1,1000})\$\$|(?<!\\)\$((?:\\\$|[^$\n]){1,1000}?)(?<!\\)\$(?!\d)"
    r"|\\\(((?:(?!\\[()]).){1,1000})\\\)|\\\[((?:(?!\\[\[\]])[\s\S]){1,1000})\\\]"
)
_LIST_WORD = pattern(r" ?(?:(?P<serial>, ?(?:and|or))|and|or|[,，、或和]) ?")
_FILLER = pattern(r"(?:[\s*_\"`]|(?:therefore|thus|then|simply|just|exactly)\b,?){0,12}")
_STATEMENT_END = pattern(
    r"[\n。，\"]|\.(?!\d)|\*\*(?![\d(])|</answer>"
    r"|,? (?:because|since|which|as|so|where|when|but|I hope)\b| \([a-z]{2,} "
)
_WORD = pattern(r"(?<![\\A-Za-z])(?!sqrt|sin|cos|tan|cot|sec|csc|log|exp|inf|and\b)[A-Za-z]{3,}|[\u4e00-\u9fff]{1,3}")
_NAMED_GROUP = pattern(r"\\(?:text\w{0,2}|mbox|mathrm|begin|end|operatorname) ?\{[^{}]{0,80}\}")
_VALUE_FIRST = pattern(r"[-+$(\[{]{0,3}[\d\\.π√]")
_PLAIN_NUMBER = pattern(
    r"(?<![\w.^/])(?<![\d)] )(?<!not )(?<!not -)-?\d+(?:,\d{3})*(?:\.\d+)?(?:/\d+)?(?![A-Za-z\d^/])"
)
_NO_VALUE = pattern(r"(?i)(?:not|unknown|unclear|correct|right|wrong|incorrect|below|above|answer|sorry)\b|\W*$")
_IS = pattern(r"\b(?:is|are|equals)\b:?|[是为為]:?")
# What may follow a conclusion's value without being the value: "when $x = 5$", "(about 4.47)".
_QUALIFIER = pattern(
    r"(?:\$|\\[)\]]|[*, (]){1,8}"
    r"(?:when|where|for|at|after|since|because|attained|achieved|reached|(?:or )?(?:about|approximately))\b"
)
_PROSE = pattern(r"^,|,,|(?<!\\)\b(?:is|if|at|in|on|of|to|by|as|an|no) ")
_GOES_ON = pattern(r"\b(?:so|thus|then|therefore|hence|and|but|we|is|are|total|giv\w{2,3})\b")
_MORE_VALUES = pattern(r"\d|\$[^$]{1,400}\$|\\[(\[]")
_WORKED_OUT = pattern(r"(?:[-+*/×x÷^().\d ]|times|plus|minus){3,80} (?:equals|is equal to|is) ")  # the question again
_REMAINDER = pattern(
    r"(?s).*(?:\\b?mod\b[^=]{1,40}=|\\equiv) ?(-?\d+) ?(?:\\pmod ?\{?\d+\}?|\\b?mod\W{0,3}\d+\}?)?\W{0,3}$"
)
_ONLY_VARIABLES = pattern(r"\(?[A-Za-z](?:, ?[A-Za-z]){0,5}\)?")
_LONGEST = 1000


def extract_maths(text: str) -> Extracted:
    """The last box; else the last stated answer; else the formula or number that the reply ends with."""
    return read_reply(text, _read)


def gold_expression(reference: object) -> str:
    """A reference is either the answer, or a solution that boxes it."""
    text = str(reference)
    return _boxed(text) or text.strip()


def _read(text: str) -> Extracted:
    boxed = _boxed(text)
    if boxed.span and not revises(text, boxed.span[1], len(text)):
        return boxed
    markers = _MARKER.finditer(text, boxed.span[1] if boxed.span else 0)
    for marker in reversed(list(markers)):
        stated = _stated(text, marker.end())
        if stated and is_asserted(text, marker.start()) and not is_counterfactual(text, marker.end()):
            return stated
    return boxed or (NO_ANSWER if gives_up(text) else _unmarked(text))


def _boxed(text: str) -> Extracted:
    if not (found := final_boxes(text)):
        return NO_ANSWER
    contents = dict.fromkeys(text[box.start : box.end] for box in found)
    return Extracted(", ".join(contents), "boxed", (found[0].start, found[-1].end))


def _formulas(text: str, start: int) -> tuple[str, tuple[int, int]] | None:
    """The formula that begins here, and those listed after it."""
    found: list[re.Match[str]] = []
    while len(found) < 20 and (formula := _FORMULA.match(text, start)):
        found.append(formula)
        word = _LIST_WORD.match(text, formula.end())
        if not word or (word["serial"] and len(found) == 1):  # after one formula, ", and" begins a new clause
            break
        start = word.end()
    if not found:
        return None
    listed = ", ".join(formula[formula.lastindex or 0].strip() for formula in found)
    return listed, (found[0].start(found[0].lastindex or 0), found[-1].end(found[-1].lastindex or 0))


def _stated(text: str, start: int) -> Extracted:
    start = filler.end() if (filler := _FILLER.match(text, start)) else start
    if listed := _formulas(text, start):
        return NO_ANSWER if "\\boxed" in listed[0] else Extracted(listed[0], "stated answer", listed[1])
    ending = _STATEMENT_END.search(text, start, start + 300)
    value = text[start : ending.start() if ending else start + 300].rstrip(" \r*,")
    if worked := _WORKED_OUT.match(value):
        return _stated(text, start + worked.end())
    if _NO_VALUE.match(value) or "\\boxed" in value or _MARKER.search(value):
        return NO_ANSWER
    words = _words(value)
    if not words or " " not in value or (len(words) <= 2 and _VALUE_FIRST.match(value)):
        return Extracted(value, "stated answer", (start, start + len(value)))
    # "Answer: The area is $5$." is a statement where it makes up a paragraph, and not the start of the working.
    formulas = list(_FORMULA.finditer(text, start, start + len(value)))
    if (
        len(formulas) == 1
        and text.startswith(".\n\n", start + len(value))
        and not _FORMULA.search(text, formulas[0].end(), start + _LONGEST)
    ):
        group = formulas[0].lastindex or 0
        return Extracted(formulas[0][group].strip(), "stated answer", formulas[0].span(group))
    return NO_ANSWER


def _words(text: str) -> list[str]:
    return _WORD.findall(_NAMED_GROUP.sub("", text))


def _concluded(text: str, start: int, end: int) -> Extracted:
    """What this sentence says that something is, unless it goes on to another value."""
    for verb in _IS.finditer(text, start, end):
        value = _stated(text, verb.end())
        if not value.span or _words(value) or _PROSE.search(value) or value.isalpha():
            continue
        after = value.span[1]
        qualified = _QUALIFIER.match(text, after) and not _GOES_ON.search(text, after, end)
        if qualified or not _MORE_VALUES.search(text, after + 1, end):
            return Extracted(value, "conclusion", value.span, stated=False)
    return NO_ANSWER


def _unmarked(text: str) -> Extracted:
    bare = text.strip().rstrip(".。").strip("*")
    if not bare or "\\boxed" in bare[-_LONGEST:]:
        return NO_ANSWER
    if len(bare) <= _LONGEST and "\n" not in bare and ((bare.isalpha() and bare.isascii()) or not _words(bare)):
        start = text.index(bare)
        return Extracted(bare, "whole reply", (start, start + len(bare)), stated=False)
    start, end = last_sentence(text)
    if concluded := _concluded(text, start, end):
        return concluded
    formulas = list(_FORMULA.finditer(text, max(0, end - 2 * _LONGEST)))
    formula = formulas[-1] if formulas and formulas[-1].end() > start else None
    group = formula.lastindex or 0 if formula else 0
    names_variables = formula and _ONLY_VARIABLES.fullmatch(formula[group].strip())  # "42 pairs $(a,b)$"
    if not formula or (names_variables and _PLAIN_NUMBER.search(text, start, formula.start())):
        return _closing_number(text, start, end)
    if numbers := list(_PLAIN_NUMBER.finditer(text, formula.end(), end)):
        return Extracted(numbers[-1][0], "last number", numbers[-1].span(), stated=False)
    if remainder := _REMAINDER.match(text, *formula.span(group)):
        return Extracted(remainder[1], "remainder", remainder.span(1), stated=False)
    return Extracted(formula[group].strip(), "last formula", formula.span(group), stated=False)


def _closing_number(text: str, start: int, end: int) -> Extracted:
    """As the number extractor reads it, if that is no part of an expression; else the last sentence's last."""
    found = extract_number(text)
    is_near = found.span and (found.span[0] >= start or found.rule == "bold number")
    number = _PLAIN_NUMBER.match(text, found.span[0]) if found.span and is_near else None
    number = number or next(reversed(list(_PLAIN_NUMBER.finditer(text, start, end))), None)
    return Extracted(number[0], "last number", number.span(), stated=False) if number else NO_ANSWER
