"""Questions with options. An answer that could mean two things is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from string import ascii_uppercase
from typing import Any, ClassVar
from unicodedata import normalize

from ..cells import RowError, shown
from .base import DataType, Parsed, Settings, required

FLAG = "--custom-dataset-answer-format"
_HEADER_WORD = r"(?i:(?:option|choice|answer|选项)[ _]?)?"
_LETTER = re.compile(rf"{_HEADER_WORD}\(?([A-Za-z])[.)]?")
_LETTER_AND_TEXT = re.compile(r"(?s)\(?([A-Za-z]) ?[.):、-]\s*(.+)")
_INDEX = re.compile(rf"{_HEADER_WORD}([0-9]{{1,2}})(?:\.0+)?")
_BETWEEN = re.compile(r"""(?:[\s,;、，；|&+和'"\[\]]|\band\b)+""")
_Positions = tuple[int, ...]  # of the right options; empty where an answer is not written in that form


@lru_cache(maxsize=256)
def letter_positions(answer: str) -> _Positions:
    """Of `B`, `(b)`, `A,C` or `AC`."""
    answer = normalize("NFKC", answer)
    if one := _LETTER.fullmatch(answer):
        return (ord(one[1].upper()) - ord("A"),)
    run_together = re.fullmatch("[A-Z]+", answer) and list(answer) == sorted(set(answer))
    words = list(answer) if run_together else filter(None, _BETWEEN.split(answer))
    letters = [_LETTER.fullmatch(word) for word in words]
    return tuple(ord(letter[1].upper()) - ord("A") for letter in letters if letter) if all(letters) else ()


def _by_letter(answer: str, options: Sequence[str]) -> _Positions:
    if len(positions := letter_positions(answer)) == 1:
        return positions
    if _by_text(answer, options):  # the blood group AB, or the plant A. thaliana
        return ()
    if positions or not (labelled := _LETTER_AND_TEXT.fullmatch(answer)):
        return positions
    positions = letter_positions(labelled[1])
    said = labelled[2].rstrip(".。").casefold()
    same = [place for place, option in enumerate(options) if option.strip().rstrip(".。").casefold() == said]
    return positions if positions[0] in same or not options else ()


def _by_index(first: int, answer: str, options: Sequence[str]) -> _Positions:
    # A lone "1,3" may be a decimal number.
    words = filter(None, _BETWEEN.split(answer)) if answer.startswith("[") else [answer]
    numbers = [_INDEX.fullmatch(word) for word in words]
    return tuple(int(number[1]) - first for number in numbers if number) if all(numbers) else ()


def _by_text(answer: str, options: Sequence[str]) -> _Positions:
    same = tuple(position for position, option in enumerate(options) if option.strip() == answer)
    return same if len(same) == 1 else ()


_FORMATS: dict[str, tuple[Callable[[str, Sequence[str]], _Positions], str]] = {
    "letter": (_by_letter, "the letter of"),
    "from0": (partial(_by_index, 0), "the number, from zero, of"),
    "from1": (partial(_by_index, 1), "the number, from one, of"),
    "text": (_by_text, "the text of"),
}
FORMATS = tuple(_FORMATS)


def _letters(form: str, answer: str, options: Sequence[str]) -> str:
    """Empty if the answer names no option. With no option columns, the question itself lists the options."""
    positions = _FORMATS[form][0](answer, options)
    if not positions or min(positions) < 0 or max(positions) >= (len(options) or len(ascii_uppercase)):
        return ""
    return "".join([ascii_uppercase[position] for position in sorted(set(positions))])


def _no_option(form: str, answer: str, options: Sequence[str]) -> RowError:
    cause = f"the answer {shown(answer)} is not {_FORMATS[form][1]} one of its {len(options) or ''} options"
    return RowError(f"{cause}. Correct it, or say how answers are written with {FLAG} {'|'.join(FORMATS)}.")


class Choice(DataType):
    """Rows gain their options as `A`, `B`, ... The reference is a letter, or several, such as `AC`."""

    eval_cfg: ClassVar = {"evaluator": "OptionSimAccEvaluator"}
    has_options = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._form = settings.answer_format or ""
        self._listed = self._several = False

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        return bool(first.options)

    def look_ahead(self, rows: Iterator[Parsed]) -> None:
        possible = [self._form] if self._form else list(FORMATS)
        for parsed in rows:
            if parsed.answer is None and parsed.layout.answer is None:
                raise parsed.layout.lacks("answer")
            answer = required(parsed.answer)
            if not (fitting := [form for form in possible if _letters(form, answer, parsed.options)]):
                raise _no_option(possible[0], answer, parsed.options)
            if parsed.layout.numbers_options_from_one and "from1" in fitting and not self._form:
                fitting = [form for form in fitting if form != "from0"]
            possible = ["letter"] if "letter" in fitting else fitting
            if len(possible) == 1:
                break
        # Numbers with no 0 among them may count from one, or from zero with a mistake.
        in_doubt = possible == ["from1"] and not (self._form or parsed.layout.numbers_options_from_one)
        if len(possible) > 1 or in_doubt:
            cause = "its answers are numbers, and it is ambiguous whether they count the options from zero or from one"
            if "text" in possible:
                raise RowError(f"{cause}, or quote them. Give {FLAG} from0 or from1 or text.")
            raise RowError(f"{cause}. Give {FLAG} from0 or from1.")
        self._form = possible[0]

    def reference(self, parsed: Parsed) -> str:
        options, answer = parsed.options, required(parsed.answer)
        if len(options) == 1:
            raise RowError(f"it has only one option, {shown(options[0])}. A list needs commas between its items.")
        if len(options) < len(ascii_uppercase):
            parsed.row.pop(ascii_uppercase[len(options)], None)  # the options end at the first letter that is absent
        parsed.row.update(zip(ascii_uppercase, options, strict=False))
        if not (letters := _letters(self._form, answer, options)):
            raise _no_option(self._form, answer, options)
        self._listed, self._several = bool(options), self._several or len(letters) > 1
        return letters

    def prompt(self) -> dict[str, Any]:
        template = "Question: {question}\n{options}\nAnswer: " if self._listed else self.template
        if not self._several:
            return {"template": template, "choices": self._listed}
        # Every row says so, or the prompt would tell how many options are right.
        request = "One or more options are right. Give the letter of each."
        return {"template": template, "choices": self._listed, "instruction": request}

    def grading(self) -> dict[str, Any]:
        return {"evaluator": {"type": "OptionSimAccEvaluator", "several": True}} if self._several else self.eval_cfg
