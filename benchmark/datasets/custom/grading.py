"""How the answers to a user's own questions are graded."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from string import ascii_uppercase
from typing import Any
from unicodedata import normalize

from ...core.grades import Grade, Row
from ...core.redaction import log
from ...core.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS
from ...grading.choice import extract_choice
from ...grading.extracted import Extracted
from ...grading.reply import gives_up, is_asserted, revises
from ...grading.short_answer import extract_short_answer
from ...openicl.icl_evaluator import SampleEvaluator

_LABEL = re.compile(r"\s*\**(?:(?:the )?(?:correct |final )?answer(?: is|\**\s*:)|答案[是为]?[:：]?)[\s:*]*", re.I)
_DOUBT = re.compile(r"(?i)\b(?:not|no|never|cannot|unable|sorry|refuse|decline|wrong|incorrect)\b|n['’]t|\?|[不无？]")
_SENTENCE_END = re.compile(r"(?<=[\w*)]{3})[.!]\s|[\n。]")
_BEFORE_PREDICATE = re.compile(r"(?s).*(?:\b(?:is|are|was|were|[Ii]t's) (?:called |named )?|[是为])")
_HEARSAY = re.compile(r"(?i)\b(?:if|whether|some|many|might|often|mistake\w*|misconception)\b|如果|有人|误")
_SHORT_REPLY = 400  # characters
_DECORATION = " \t\r\n*_`'\"“”.。!"


def option_letters(row: Row) -> str:
    return "".join(takewhile(lambda letter: row.get(letter) not in (None, ""), ascii_uppercase))


@ICL_EVALUATORS.register_module()
class OptionSimAccEvaluator(SampleEvaluator):
    """The reply chose the right option, by its letter or by its text.

    `options` names the option columns; by default they are the row's own `A`, `B`, ...
    A reply that does neither is unparsed: the nearest option is never guessed.
    """

    reads_replies = True

    def __init__(self, options: Sequence[str] | None = None) -> None:
        self.options = "".join(options or "")

    def find_answer(self, text: Any, row: Row) -> str:
        text, letters = str(text), self.options or option_letters(row) or "ABCDEFGH"
        said = _unlabelled(text).strip(_DECORATION).casefold()
        quoted = [letter for letter in letters if str(row.get(letter, "")).strip(_DECORATION).casefold() == said]
        # An option such as "A. thaliana" or "Vitamin C" must not be read as a letter.
        if said and len(quoted) == 1 and said.upper() not in list(letters):
            return Extracted(quoted[0], "option text")
        return extract_choice(text, letters) or _only_option_named(text, {key: row.get(key) for key in letters})

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        letter = answer if len(str(answer)) == 1 else self.find_answer(answer, row)
        return Grade(str(letter).upper() == str(reference).strip().upper())


def _only_option_named(text: str, options: dict[str, Any]) -> str:
    """A short reply that asserts one option's text, and mentions no other."""
    if len(text) > _SHORT_REPLY or gives_up(text) or _DOUBT.search(text):
        return ""
    places = {
        letter: match.span()
        for letter, option in options.items()
        if (words := str("" if option is None else option).strip(_DECORATION))
        and (match := re.search(rf"(?<![A-Za-z0-9.-]){re.escape(words)}(?![A-Za-z0-9]|[.,]\d)", text, re.I))
    }
    if len(places) != 1:
        return ""
    ((letter, span),) = places.items()
    return Extracted(letter, "option text", span, stated=False) if is_asserted(text, span[0]) else ""


def _unlabelled(text: str) -> str:
    return text[label.end() :] if (label := _LABEL.match(text)) else text


@TEXT_POSTPROCESSORS.register_module()
def plain_answer_postprocess(text: str) -> str:
    """The whole reply, less the prompt's own `Answer:` where the model repeats it."""
    return Extracted(re.sub(r"^\s*Answer:", "", text).strip(), "whole reply", stated=False)


@ICL_EVALUATORS.register_module()
class AnyOfEvaluator(SampleEvaluator):
    """The answer is the reference, or one of a list of them. Case, spacing and a full stop do not matter.

    Unlike SQuAD's rule it keeps the other signs, since `3.5` is not `35` and `C++` is not `C`.
    """

    def __init__(self) -> None:
        self._near_misses = 0

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        text = str(answer)
        references = set(map(_plain, reference if isinstance(reference, list) else [reference]))
        if not references.isdisjoint(map(_plain, _readings(text))):
            return Grade(True)
        if not any(re.search(rf"(?<![a-z0-9]){re.escape(each)}(?![a-z0-9])", text.casefold()) for each in references):
            return Grade(False)
        self._near_misses += 1
        return Grade(False, note="The reply holds the reference, but does not give it as its answer")

    def vote_key(self, answer: Any) -> str:
        *_, narrowest = _readings(str(answer))
        return _plain(narrowest)

    def close(self) -> None:
        if self._near_misses:
            message = "%d wrong replies mention their reference. To have a model grade them, add --judge-url URL."
            log.warning(message, self._near_misses)


def _readings(text: str) -> Iterator[str]:
    """The whole reply; then what it states as its answer, or else what its first sentence says that something is."""
    yield text
    if (short := extract_short_answer(text)) and short.stated:
        yield short
        return
    yield from filter(None, [short])
    sentence = _SENTENCE_END.split(text[:_SHORT_REPLY], maxsplit=1)[0]
    subject = _BEFORE_PREDICATE.match(sentence)
    if subject and not (_DOUBT.search(subject[0]) or _HEARSAY.search(subject[0]) or revises(text, 0, len(text))):
        yield sentence[subject.end() :]


def _plain(answer: Any) -> str:
    text = " ".join(normalize("NFC", plain_answer_postprocess(str(answer))).casefold().split())
    return text.lstrip("*`'\"“").rstrip(_DECORATION) or text
