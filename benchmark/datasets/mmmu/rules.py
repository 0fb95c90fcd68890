"""The authors' rules for reading a reply (MMMU-Benchmark/MMMU@bb0b95a94599), without their guess at random."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS
from ...grading.choice import extract_choice
from ...grading.extracted import Extracted, published_rule
from ...openicl.icl_evaluator import SampleEvaluator
from ..utils.choice_or_value import letters_of
from ..utils.pictured import as_list

_SIGNS = ",.!?;:'"
_FEWEST_WORDS = 6  # in a reply that is searched for the options' texts
_LEADS = ("could be ", "so ", "is ", "thus ", "therefore ", "final ", "answer ", "result ")
_NUMBERS = (
    re.compile(r"-?\b\d{1,3}(?:,\d{3})+\b"),
    re.compile(r"-?\d{1,99}(?:\.\d{1,99})?[eE][+-]?\d+"),
    re.compile(r"-?(?:\d{1,99}\.\d{1,99}|\.\d{1,99}|\d{1,99}\b)(?![eE][+-]?\d+)(?![,\d])"),
)


def _our_choice(text: str) -> str:
    return extract_choice(text, ascii_uppercase[:12])


def _named_option(text: str, row: Row, bare_forms: Sequence[str]) -> Extracted:
    """The last letter in brackets; else the last bare letter; else the last option's text."""
    for sign in _SIGNS:
        text = text.strip(sign)
    text, letters = f" {text} ", letters_of(row)
    # Whichever bare form found the letters, the authors rank them by the form with a space on each side.
    for form, ranked_by in (("({})", "({})"), *((form, " {} ") for form in bare_forms)):
        if places := {key: text.rfind(ranked_by.format(key)) for key in letters if form.format(key) in text}:
            return Extracted(max(places, key=places.__getitem__), "MMMU's rule: letter", stated=False)
    options = zip(letters, row["options"], strict=True) if len(text.split()) >= _FEWEST_WORDS else ()
    places = {key: place for key, option in options if (place := text.lower().rfind(option.lower())) >= 0}
    return Extracted(max(places, key=places.__getitem__, default=""), "MMMU's rule: option text", stated=False)


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=_our_choice)
def mmmu_pro_official_postprocess(text: str, row: Row) -> str:
    _, label, after = text.rpartition("Answer:")
    named = [letter for letter in letters_of(row) if label and letter in after]
    return Extracted(named[0], "Answer:") if len(named) == 1 else _named_option(text, row, ("{} ", "{}."))


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=_our_choice)
def mmmu_official_postprocess(text: str, row: Row) -> str:
    """The reply to an open question stays whole, for the evaluator."""
    return _named_option(text, row, (" {} ",)) if row["options"] else Extracted(text, "whole reply", stated=False)


@ICL_EVALUATORS.register_module()
class MMMUOfficialEvaluator(SampleEvaluator):
    """An open answer is right if a key phrase of the reply holds the reference, or a number in one equals it."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if row["options"]:
            return Grade(answer in as_list(reference))
        golds = [form for gold in as_list(reference) for form in _normal_forms(str(gold))]
        phrases = list(_key_phrases(answer)) or [answer.strip().strip(".").lower()]
        numbers = [number for phrase in phrases for pattern in _NUMBERS for number in pattern.findall(phrase)]
        said = [form for each in (*phrases, *numbers) for form in _normal_forms(each)]
        return Grade(any(_holds(form, gold) for form in said for gold in golds))


def _key_phrases(reply: str) -> Iterator[str]:
    """Of each line, the shortest ending that follows a word such as "answer"."""
    lines = reply.strip().strip(".").lower().split("\n")
    for number, line in enumerate(lines, 1):
        shortest = ""
        for lead in (*_LEADS, "=") if number == len(lines) else _LEADS:
            ending = line.rpartition(lead)[2].strip()
            if lead in line and (not shortest or len(ending) < len(shortest)):
                shortest = ending
        if shortest and shortest not in list(_SIGNS):
            yield shortest


def _normal_forms(text: str) -> list[str | float]:
    text = text.strip().lower()
    try:
        return [round(float(text.replace(",", "")), 2)]
    except ValueError:
        return [f" {text}", f"{text} "] if len(text) == 1 else [text]


def _holds(said: str | float, gold: str | float) -> bool:
    return gold in said if isinstance(said, str) and isinstance(gold, str) else said == gold
