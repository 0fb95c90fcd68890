"""Finds an answer that is a few words of free text, or one word of a closed set."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from .extracted import Extracted
from .patterns import pattern
from .reply import DOUBT, NO_ANSWER, gives_up, is_asserted, read_reply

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
_IS = pattern(r"\b(?:is|are|was|were|[Ii]t['’]s) (?:called |named )?|[是为]")
_MADE = pattern(
    r" (?:wrote|built|won|led|made|sang|painted|composed|invented|discovered|founded|directed|created|designed",
    r"|developed|proposed) (?=[^,;]*$)",
)
# "Paris is the capital" says what Paris is; "Paris is a trap" and "Paris is too far north" do not answer.
_DEFINES = pattern(r"(?:the|its|his|her|their|our|your|what|where|who|when|\w+['’]s) |\w+?的")
_CONTRAST = pattern(
    r"(?i)\b(?:or|but|however|though|although|(?<!it is )(?<!it['’]s )also|former|second|while|whereas|instead)\b",
    r"|[或但]|\band (?-i:[A-Z])\w* (?:is|was)\b",
)
_RIVAL = pattern(
    r"(?i)\b(?:another (?:is|candidate|possib\w+)|(?:could|might|may) (?:also be (?!\w+ed\b)|be \W*(?-i:[A-Z\d])))",
    r"|[.\n] {0,4}(?:or|maybe|perhaps|alternatively)\b|\bor it\b|也可能",
    r"|\b(?:that|this)(?: is|['’]s) (?:false|wrong|incorrect|a myth|not (?:true|right|correct))\b",
)
_NAME = pattern(
    r"(?:[Tt]he )?(?!(?:The|It|Its|He|His|She|Her|They|Their|This|That|There)\b)[A-Z][\w.-]*(?: [A-Z][\w.-]*){0,3}"
)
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


def offers_rival(text: str) -> bool:
    """Whether the reply holds out another candidate, before or after the one that was read, or disowns it."""
    return bool(_RIVAL.search(text))


def sentence_answers(text: str, question: str = "") -> Iterator[str]:
    """What the first sentence gives as an answer: its subject, or what it says that something is."""
    sentence, *later = _CLAUSE_END.split(re.sub(r";(?= .* (?:is|was) )", "\n", text[:_LONGEST]))
    names = (name for each in later for name in _names_offered(each.replace("*", "").strip(" ."), question))
    if offers_rival(text) or any(name not in sentence for name in names):
        return
    yield from _subjects(sentence, text, question)
    ends = [verb.end() for verb in _IS.finditer(sentence)]
    if ends and not DOUBT.search(sentence, 0, ends[-1]) and is_asserted(sentence, ends[-1]):
        yield (rest := sentence[ends[-1] :])
        yield re.sub(r"^(?:\w+(?:ed|en|lt|de) )?(?:by|in) ", "", rest)  # "was written by Homer", "is in Paris"


def _subjects(sentence: str, text: str, question: str) -> Iterator[str]:
    for end in _subject_ends(sentence, question):
        if not (DOUBT.search(sentence, end) or _CONTRAST.search(text, end)) and is_asserted(sentence, len(sentence)):
            yield sentence[:end]


def _subject_ends(sentence: str, question: str) -> Iterator[int]:
    """Where the sentence goes on to define its subject, to name its work, or to repeat the question's own words."""
    if verb := _IS.search(sentence):
        if _DEFINES.match(sentence, verb.end()):
            yield verb.start()
    elif verb := _MADE.search(sentence):
        yield verb.start()
    words, asked = sentence.rstrip(" .!").split(" "), question.casefold()
    for count in range(1, min(len(words) - 1, 8)):
        subject = " ".join(words[:count])
        if f" {' '.join(words[count:]).casefold()}" in asked and subject.casefold() not in asked:
            yield len(subject)


def _names_offered(sentence: str, question: str) -> Iterator[str]:
    """Lyon, in "The capital is Lyon" or "Lyon is the capital"; but not in "It is near Lyon"."""
    sides = list(_subjects(sentence, sentence, question))
    if (verb := _IS.search(sentence)) and not sentence.startswith(("He ", "She ", "They ")):
        sides.append(re.sub(r"^(?:actually|really|\w+ by) |,.*", "", sentence[verb.end() :]))
    for name in map(str.strip, sides):
        if _NAME.fullmatch(name) and name not in question:
            yield name.removeprefix("the ").removeprefix("The ")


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
