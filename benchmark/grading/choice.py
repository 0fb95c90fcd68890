"""Finds the option that a reply chose."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from . import choice_phrases as phrases
from .boxed import final_boxes
from .extracted import Extracted
from .number import extract_number
from .reply import NO_ANSWER, UNDECIDED, gives_up, is_asserted, is_counterfactual, last_sentence, read_reply, revises

REVISION = 2
_SHORT = 48  # characters


class _Claim(NamedTuple):
    start: int  # of the statement
    at: int  # of its letter
    rule: str
    # "passing" counts only if no other option is praised, and "aside" only as a correction.
    force: Literal["firm", "passing", "aside"]


def extract_choice(text: str, options: Iterable[str] = "ABCD") -> Extracted:
    """The chosen letter, or an empty answer. The last statement wins, since models revise themselves."""
    options = options if isinstance(options, str) else "".join(map(str, options))
    return _remembered(text, options) if len(text) <= _SHORT else _extract(text, options)


def _extract(text: str, options: str) -> Extracted:
    if options.isdecimal():
        number = extract_number(text)
        return number if number in set(options) and (number.stated or text.strip(" \n.()") == number) else NO_ANSWER
    return read_reply(text, lambda reply: _Reader(reply, options).choice())


_remembered = lru_cache(maxsize=1024)(_extract)  # a run's short replies are the same few


@lru_cache(maxsize=64)
def _by_capital(options: str) -> dict[str, str]:
    return {option.upper(): option for option in options}


class _Reader:
    """A rule gives None to let the next one try, and `UNDECIDED` to say that there is no answer."""

    def __init__(self, text: str, options: str) -> None:
        self.text, self.options = text, _by_capital(options)
        self._in_passing: list[Extracted] = []

    def choice(self) -> Extracted:
        for rule in (self._before_new_options, self._stated, self._leading, self._endorsed, self._closing):
            if (found := rule()) is not None:
                return found
        return NO_ANSWER

    def _before_new_options(self) -> Extracted | None:
        """A base model gives a bare letter, then makes up a question with options and answers that too."""
        opening = phrases.OPENING.match(self.text) if phrases.NEW_OPTIONS.search(self.text) else None
        if opening and phrases.BARE_LINE.match(self.text, opening.end()):
            return self._answer(opening.start("letter"), "leading letter")
        return None

    def _stated(self) -> Extracted | None:
        text = self.text
        usual = phrases.USUAL_ENDING.search(text, max(0, len(text) - 24))  # a shortcut to what the rest would find
        if usual and usual[1] in self.options:
            return Extracted(self.options[usual[1]], "stated answer", usual.span(1))
        for claim in sorted(self._claims(), key=lambda claim: (claim.at, claim.rule == "boxed"), reverse=True):
            if not is_asserted(text, claim.start):
                continue
            firm = claim.force == "firm" and not is_counterfactual(text, claim.at)
            firm = firm or revises(text, max(0, claim.start - 80), claim.at)
            if (found := self._answer(claim.at, claim.rule, firm)) is None:
                continue
            if self._one_of_several(claim) or (firm and self._withdrawn(claim)):
                found = UNDECIDED
            if firm:
                return found
            if claim.force != "aside":
                self._in_passing.append(found)
        return None

    def _leading(self) -> Extracted | None:
        text, opening = self.text, phrases.OPENING.match(self.text)
        if not opening or self._opens_list(at := opening.start("letter")):
            return None
        if text[at].islower() and len(text) > _SHORT and not phrases.BARE_LINE.match(text, at + 1):
            return None  # "(a) The first part..."
        found = self._answer(at, "leading letter") if phrases.LABEL_END.match(text, at + 1) else None
        return None if found is UNDECIDED and self._in_passing else found  # "A, B and C fail. D is correct"

    def _endorsed(self) -> Extracted | None:
        return self._in_passing[0] if len(set(self._in_passing)) == 1 and not gives_up(self.text) else None

    def _closing(self) -> Extracted | None:
        """A reply with no statement may end on its option, or name just one in its conclusion or in bold."""
        text = self.text.rstrip()
        if gives_up(text):
            return None
        line = text.rfind("\n") + 1
        opening = phrases.OPENING.match(text, line)
        if line and opening and phrases.LABEL_END.match(text, opening.end()):
            at = opening.start("letter")
            alone = text[at].isupper() and {item[1] for item in phrases.LIST_ITEM.finditer(text)} <= {text[at]}
            if phrases.BARE_LINE.match(text, at + 1) or (alone and not phrases.JUDGED_WRONG.search(text, at)):
                return self._answer(at, "closing letter", stated=False)
        concludes = not (phrases.LIST_ITEM.match(text, max(0, line - 1)) or text.endswith("?"))
        conclusions = (phrases.CONCLUSION, phrases.LABELLED) if concludes else ()
        places = [self._only(named, *last_sentence(text)) for named in conclusions]
        for place in (*places, self._only(phrases.BOLD, 0, len(text))):
            if place is not None and is_asserted(text, place):
                return self._answer(place, "only option named", stated=False)
        return None

    def _claims(self) -> Iterator[_Claim]:
        text = self.text
        for marker in phrases.MARKER.finditer(text):
            letter = phrases.AFTER_MARKER.match(text, marker.end())
            at = letter.start("letter") if letter else None
            if at is None or phrases.NO_LABEL.match(text, at):
                sentence = None if marker["aside"] else phrases.SENTENCE.match(text, marker.end())
                at = self._only(phrases.LABELLED, *sentence.span(1)) if sentence else None  # "is 4 m/s (B)"
            elif "\n" in text[marker.end() : at] and self._opens_list(at):
                continue
            if at is not None:
                weak: Literal["aside", "passing"] = "aside" if marker["aside"] else "passing"
                yield _Claim(marker.start(), at, "stated answer", weak if marker[weak] else "firm")
        for praise in phrases.ENDORSED.finditer(text):
            if not phrases.DENIED.match(text, praise.end()):
                at = praise.start("letter")
                yield _Claim(at, at, "endorsed option", "firm" if praise["firm"] else "passing")
        if boxes := final_boxes(text):
            letter = phrases.OPENING.match(text, boxes[0].start, boxes[0].end)
            if letter and phrases.BOX_END.match(text, letter.end(), boxes[0].end):
                yield _Claim(boxes[0].opens, letter.start("letter"), "boxed", "firm")

    def _answer(self, at: int, rule: str, stated: bool = True) -> Extracted | None:
        letter = self.text[at].upper()
        if self._is_no_choice(at):
            return None
        if letter not in self.options:
            return UNDECIDED if self.text[at] == letter <= "J" else None  # a later letter is a placeholder, like X
        return UNDECIDED if self._hedged(at) else Extracted(self.options[letter], rule, (at, at + 1), stated)

    def _is_no_choice(self, at: int) -> bool:
        return bool(phrases.NO_LABEL.match(self.text, at) or phrases.DENIED.match(self.text, at + 1))

    def _hedged(self, at: int) -> bool:
        """True of "A or C" and "A, B", but not of "B, and C is wrong"."""
        first = last = self.text[at].upper()
        for _ in self.options:
            other = phrases.NEXT_LISTED.match(self.text, at + 1)
            if not other or other["letter"] not in self.options or other["letter"] == first:
                break
            at, last = other.start("letter"), other["letter"]
            if other["or"]:
                return not phrases.NO_LABEL.match(self.text, at)
            if self._is_no_choice(at) or phrases.OWN_CLAUSE.match(self.text, at + 1):
                return False
        return last != first

    def _one_of_several(self, claim: _Claim) -> bool:
        """As in "either A or C is correct", or two boxes."""
        if claim.rule == "boxed":
            return len({self.text[box.start : box.end] for box in final_boxes(self.text)}) > 1
        listed = phrases.LISTED_BEFORE.search(self.text, max(0, claim.at - 24), claim.at)
        return claim.start == claim.at and bool(listed)

    def _withdrawn(self, claim: _Claim) -> bool:
        return any(denied[1] == self.text[claim.at] for denied in phrases.WITHDRAWN.finditer(self.text, claim.at))

    def _opens_list(self, at: int) -> bool:
        """Whether this letter heads a review of all the options."""
        if self.text[at] != "A" or phrases.BARE_LINE.match(self.text, at + 1):
            return False
        following = phrases.LIST_ITEM.search(self.text, at, at + 1500)
        if not following or following[1] != "B" or following[0].endswith(" is"):
            return False
        return not phrases.THE_OTHERS.search(self.text, at, following.start())

    def _only(self, named: re.Pattern[str], start: int, end: int) -> int | None:
        """Where the one option that this stretch names stands, unless the stretch rejects something."""
        letters = {match["letter"]: match.start("letter") for match in named.finditer(self.text, start, end)}
        places = [at for letter, at in letters.items() if letter in self.options]
        return places[0] if len(places) == 1 and not phrases.REJECTION.search(self.text, start, end) else None
