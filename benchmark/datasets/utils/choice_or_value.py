"""Grades benchmarks that mix questions with options and questions without."""

from __future__ import annotations

import math
from string import ascii_uppercase
from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...grading.maths_answer import extract_maths
from ...grading.options import extract_option
from ...grading.overlap import normalize_answer
from ...grading.short_answer import extract_short_answer
from ...openicl.icl_evaluator import MATHEvaluator
from .pictured import as_list

_ROUNDING = 0.01  # of the reference: the most that rounding it may change it by


def letters_of(row: Row) -> str:
    return ascii_uppercase[: len(row.get("options") or ())]


def accepted(reference: Any) -> list[str]:
    """A list of texts gives alternatives. A list of numbers, such as [2014, 2016], is one answer."""
    listed = as_list(reference)
    is_one = isinstance(reference, str) and not all(isinstance(each, str) for each in listed)
    return [reference] if is_one else list(map(str, listed))


@ICL_EVALUATORS.register_module()
class ChoiceOrValueEvaluator(MATHEvaluator):
    """The right letter, or the right option's own value; without options, any of the reference's values.

    A row's `precision` is the number of decimals to which an open answer is compared.
    """

    def find_answer(self, text: Any, row: Row) -> str:
        if not (letters := letters_of(row)):
            in_words = any(map(_is_words, accepted(row.get("answer"))))
            return (in_words and extract_short_answer(text)) or extract_maths(text) or extract_short_answer(text)
        if (letter := extract_option(text, letters, row["options"])) and letter.stated:
            return letter
        value = extract_maths(text)
        return value if value and (value.stated or not letter) else letter

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        letters, golds = list(letters_of(row)), accepted(reference)
        if letters:
            if answer in letters:
                return Grade(answer in golds)
            golds = [option for letter, option in zip(letters, row["options"], strict=True) if letter in golds]
        grade, decimals = Grade(False), None if letters else row.get("precision")  # two options may round alike
        for gold in golds:
            if _same_text(answer, gold) or _same_when_rounded(answer, gold, decimals):
                return Grade(True)
            if not _is_words(gold) and (grade := super().grade(answer, gold, row)).correct:
                break
        return grade


def _is_words(gold: str) -> bool:
    return len(gold) > 2 and gold.replace(" ", "").replace("-", "").isalpha()


def _same_text(answer: str, gold: str) -> bool:
    """Signs matter everywhere but in words."""
    if _is_words(gold):
        return normalize_answer(answer) == normalize_answer(gold)
    return bool(answer) and answer.strip(" $").casefold() == gold.strip(" $").casefold()


def _same_when_rounded(answer: str, gold: str, decimals: float | None) -> bool:
    """Not where rounding loses the reference: 0.004 is not 0.001."""
    if not decimals:
        return False
    try:
        given, expected = round(float(answer), int(decimals)), round(float(gold), int(decimals))
    except ValueError:
        return False
    return given == expected and math.isclose(expected, float(gold), rel_tol=_ROUNDING)
