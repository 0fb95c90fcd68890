"""Finds the number that a reply gives as its answer."""

from __future__ import annotations

import re
from collections import deque

from . import number_phrases as phrases
from .boxed import final_boxes
from .extracted import Extracted
from .numerals import CONTINENTAL_NUMERAL, NUMBER_WORDS, NUMERAL, number_value, spelled_value, written
from .reply import NO_ANSWER, UNDECIDED, gives_up, is_asserted, is_counterfactual, last_sentence, read_reply, revises

REVISION = 2
_NEAR, _SHORT = 2000, 400  # characters


def extract_number(text: str, decimal_comma: bool = False) -> Extracted:
    """The last boxed or stated number; else the one that the reply closes with.

    With `decimal_comma`, 1.234,5 and 1 234,5 are read as in German or French.
    """
    if usual := phrases.USUAL_REPLY.fullmatch(text):  # a shortcut to what the rules would find
        return Extracted(usual[2], "stated answer" if usual[1] else "last number", usual.span(2), bool(usual[1]))
    numeral = CONTINENTAL_NUMERAL if decimal_comma else NUMERAL
    return read_reply(text, lambda reply: _Reader(reply, numeral).number())


class Percentage(Extracted):
    """A number that was written with a percent sign."""


def _found(numeral: re.Match[str], rule: str, stated: bool = True) -> Extracted:
    kind = Percentage if numeral.string.startswith(("%", "\\%", " %"), numeral.end()) else Extracted
    return kind(written(numeral), rule, numeral.span(), stated)


class _Reader:
    """A rule gives None to let the next one try, and `UNDECIDED` to say that there is no answer."""

    def __init__(self, text: str, numeral: re.Pattern[str]) -> None:
        self.text, self.numeral = text, numeral
        self._last_calculation = max(text.rfind("= "), text.rfind("=<<"))

    def number(self) -> Extracted:
        text, boxed = self.text, self._boxed()
        after_box = boxed.span[1] if boxed and boxed.span else 0
        if boxed and not revises(text, after_box, len(text)):
            return boxed
        for marker in reversed(list(phrases.MARKER.finditer(text, after_box))):
            if (stated := self._stated(marker)) is None or not is_asserted(text, marker.start()):
                continue
            if not is_counterfactual(text, marker.end()):
                return self._unless_revised(stated)
        if boxed and not phrases.CORRECTED.search(text, *last_sentence(text)):
            return boxed
        return self._unless_revised(boxed) if boxed else self._leading() or self._emphasised() or self._closing()

    def _leading(self) -> Extracted | None:
        """A number alone on the first line, unless what follows corrects it or works out another."""
        text, opening = self.text, phrases.FIRST_LINE.match(self.text)
        first = self.numeral.match(text, opening.end()) if opening else None
        rest = phrases.LINE_END.match(text, first.end()) if first else None
        if not first or not rest or not phrases.EXPLAINS.match(text, rest.end()) or revises(text, 0, len(text)):
            return None
        result = self._last_result(rest.end(), len(text)) or first
        agrees = number_value(written(result)) == number_value(written(first))
        return _found(first, "leading number", stated=False) if agrees else None

    def _emphasised(self) -> Extracted | None:
        """The one number in bold in a short reply, unless a calculation or a correction follows."""
        if len(text := self.text) > _SHORT or "=" in text.rpartition("**")[2] or revises(text, 0, len(text)):
            return None
        return self._only_bold(list(self.numeral.finditer(text)), 0, len(text))

    def _only_bold(self, numerals: list[re.Match[str]], start: int, end: int) -> Extracted | None:
        spans = [bold.span() for bold in phrases.BOLD.finditer(self.text, start, end)]
        bold = [numeral for numeral in numerals if any(left < numeral.start() < right for left, right in spans)]
        return _found(bold[0], "bold number", stated=False) if len(bold) == 1 else None

    def _boxed(self) -> Extracted | None:
        """A box that holds no single number is an answer all the same, and a wrong one."""
        if not (boxes := final_boxes(text := self.text)):
            return None
        start, end = boxes[-1][:2]
        start = text.rfind("=", start, end) + 1 or start
        if len({text[box.start : box.end] for box in boxes}) > 1:
            start = boxes[0].start
        elif (first := self.numeral.search(text, start, end)) and not self._alternative(first):
            rest = f"{text[start : first.start()]}0{text[first.end() : end]}"
            alone = not self.numeral.search(text, first.end(), end) or phrases.WORDS.search(rest)
            if alone and not phrases.MORE_MATHS.search(rest):
                return _found(first, "boxed")
        return Extracted(text[start:end], "boxed", (start, end))

    def _stated(self, marker: re.Match[str]) -> Extracted | None:
        text, start = self.text, self._end_of(phrases.FILLER, marker.end())
        is_sentence = bool(marker["is"] or marker["is_zh"])
        if "\n" in text[marker.end() : start] and phrases.FIRST_STEP.match(text, start):
            return None
        first = (CONTINENTAL_NUMERAL if phrases.SPACED.match(text, start) else self.numeral).match(text, start)
        if first and (is_sentence or not phrases.SUBJECT.match(text, first.end())):
            return self._stated_numeral(first, is_sentence)
        if (words := NUMBER_WORDS.match(text, start)) and phrases.AFTER_WORDS.match(text, words.end()):
            return Extracted(str(spelled_value(words[0])), "stated answer", words.span())
        end = self._end_of(phrases.SENTENCE, start)
        if self._last_calculation > end or not self.numeral.search(text, start, end) or gives_up(text[start:end]):
            return None
        if (is_sentence or start < 20) and self.numeral.search(text, end, end + _NEAR):
            return None  # a remark on the way, or the first line of the working
        if phrases.RANGE.match(text, start):
            return UNDECIDED
        found = self._in_sentence(start, end)
        return type(found)(found, "stated answer", found.span) if found else None

    def _stated_numeral(self, first: re.Match[str], is_sentence: bool) -> Extracted | None:
        text, end = self.text, self._end_of(phrases.CLAUSE, first.start())
        heads_working = self._last_calculation > end and not is_sentence
        if phrases.OPERATOR.match(text, first.end()) and (result := self._last_result(first.end(), end)):
            return None if heads_working else _found(result, "stated answer")
        if self._alternative(first):
            return UNDECIDED
        if factor := phrases.FACTOR.match(text, first.end()):
            return Extracted(text[first.start() : factor.end()], "stated answer", (first.start(), factor.end()))
        if text.startswith("?", first.end()) or (heads_working and not phrases.UNIT_THEN_END.match(text, first.end())):
            return None
        return _found(first, "stated answer")

    def _unless_revised(self, stated: Extracted) -> Extracted:
        """As in "The answer is 40. Wait, I counted one twice, so it is 39"."""
        text = self.text
        if not stated.span or not revises(text, stated.span[1], len(text)):
            return stated
        start, end = last_sentence(text)
        concludes = start > stated.span[1] and phrases.CONCLUDES.search(text, start, end)
        return self._closing() if concludes and not phrases.CHECKS.search(text, stated.span[1]) else stated

    def _closing(self) -> Extracted:
        text = self.text
        if gives_up(text):
            return NO_ANSWER
        for last in reversed(deque(self.numeral.finditer(text), maxlen=8)):
            if self._is_label(last):
                continue
            start = min(last_sentence(text[: last.end()])[0], last.start())
            return self._in_sentence(start, self._end_of(phrases.SENTENCE, last.end()))
        words = NUMBER_WORDS.fullmatch(text.strip(" \n.。*"))
        return Extracted(str(spelled_value(words[0])), "number in words", stated=False) if words else NO_ANSWER

    def _is_label(self, numeral: re.Match[str]) -> bool:
        start, end = numeral.span()
        if phrases.ITEM.match(self.text, start):
            return bool(phrases.FIRST_ITEM.search(self.text, max(0, start - _NEAR), start))
        return bool(phrases.LABEL.search(self.text, max(0, start - 24), end))

    def _is_given(self, numeral: re.Match[str]) -> bool:
        start, end = numeral.span()
        return bool(phrases.GIVEN.search(f"{self.text[max(0, start - 16) : start]}\0{self.text[end : end + 16]}"))

    def _in_sentence(self, start: int, end: int) -> Extracted:
        """Of several numbers: the one in bold; else the result of the last calculation; else the last new one."""
        if not (numerals := self._candidates(start, end)):
            return NO_ANSWER
        last, rule = numerals[-1], "last number"
        if len(numerals) > 1:
            if bold := self._only_bold(numerals, start, end + 3):
                return bold
            if (joint := self._alternative(numerals[-2])) and joint["or"]:
                return UNDECIDED
            last = next((n for n in reversed(numerals) if not self._is_given(n)), last)
            is_said = phrases.PREDICATE.search(self.text, start, last.start())  # "3047 divided by 1000 is 47"
            if not is_said and (result := self._last_result(max(0, start - _NEAR), numerals[-1].end())):
                value = number_value(written(result))
                same = next((n for n in reversed(numerals) if number_value(written(n)) == value), last)
                last, rule = same, rule if same is last else "last result"
        return _found(last, rule, stated=False)

    def _candidates(self, start: int, end: int) -> list[re.Match[str]]:
        """A sentence's numbers, less those that it denies, gives in a closing aside or gives as a reason."""
        text, numerals = self.text, list(self.numeral.finditer(self.text, start, end))
        numerals = [n for n in numerals if not phrases.DENIAL.search(text, max(0, n.start() - 28), n.start())]
        numerals = [numeral for numeral in numerals if not self._is_label(numeral)]
        if aside := phrases.ASIDE.search(text, start, end) or phrases.REASON.search(text, start, end):
            numerals = [numeral for numeral in numerals if numeral.end() <= aside.start()] or numerals
        if clause := phrases.MAIN_CLAUSE.match(text, start, end):
            numerals = [numeral for numeral in numerals if numeral.start() >= clause.end()] or numerals
        return numerals

    def _alternative(self, first: re.Match[str]) -> re.Match[str] | None:
        """What joins this number to another, as in "12 or 15". "0.5 or 50%" is one number."""
        joint = phrases.ALTERNATIVE.match(self.text, first.end())
        if not joint or not (other := self.numeral.match(self.text, joint.end())):
            return None
        units = {self._unit(first), self._unit(other)}
        if joint["or"] and len(units) == 2 and all(units):
            return None
        one, two = number_value(written(first)) or 0, number_value(written(other)) or 0
        percent = "%" in self.text[first.end() : other.end() + 2]
        return None if one == two or (percent and (one * 100 == two or two * 100 == one)) else joint

    def _unit(self, numeral: re.Match[str]) -> str:
        if unit := phrases.UNIT.match(self.text, numeral.end()):
            return unit[1].replace("feet", "foot")
        return "dollar" if self.text.endswith("$", 0, numeral.start()) else ""

    def _last_result(self, start: int, end: int) -> re.Match[str] | None:
        for sign in reversed(list(phrases.EQUALS.finditer(self.text, start, end))):
            if result := self.numeral.match(self.text, sign.end()):
                return result
        return None

    def _end_of(self, stretch: re.Pattern[str], start: int) -> int:
        return found.end() if (found := stretch.match(self.text, start)) else start
