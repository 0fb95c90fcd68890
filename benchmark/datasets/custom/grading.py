"""How the answers to a user's own questions are graded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from ...core.grades import Grade, Row
from ...core.redaction import log
from ...core.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS
from ...grading.extracted import Extracted
from ...grading.open_answer import answer_key, gives_reference, mentions
from ...grading.options import extract_option, extract_options, row_options
from ...openicl.icl_evaluator import SampleEvaluator


@ICL_EVALUATORS.register_module()
class OptionSimAccEvaluator(SampleEvaluator):
    """The reply chose the right option, by its letter or by its text. With `several`, all the right ones and no other.

    `options` names the option columns; by default they are the row's own `A`, `B`, ...
    A reply that does neither is unparsed: the nearest option is never guessed.
    """

    reads_replies = True

    def __init__(self, options: Sequence[str] | None = None, several: bool = False) -> None:
        self.options, self.several = "".join(options or ""), several

    def find_answer(self, text: Any, row: Row) -> str:
        texts = [str(row.get(letter, "")) for letter in self.options] or row_options(row)
        letters = self.options or ascii_uppercase[: len(texts) or 8]
        return (extract_options if self.several else extract_option)(str(text), letters, texts)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        letters = answer if len(str(answer)) == 1 else self.find_answer(answer, row)
        return Grade(str(letters).upper() == str(reference).strip().upper())


@TEXT_POSTPROCESSORS.register_module()
def plain_answer_postprocess(text: str) -> str:
    """The whole reply, less the prompt's own `Answer:` where the model repeats it."""
    return Extracted(re.sub(r"^\s*Answer:", "", text).strip(), "whole reply", stated=False)


@ICL_EVALUATORS.register_module()
class AnyOfEvaluator(SampleEvaluator):
    """The reply gives the reference as its answer, or one of a list of them."""

    def __init__(self) -> None:
        self._near_misses = 0

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        references = [str(each) for each in (reference if isinstance(reference, list) else [reference])]
        if gives_reference(str(answer), references, str(row.get("question", ""))):
            return Grade(True)
        if not mentions(str(answer), references):
            return Grade(False)
        self._near_misses += 1
        return Grade(False, note="The reply holds the reference, but does not give it as its answer")

    def vote_key(self, answer: Any) -> str:
        return answer_key(str(answer))

    def close(self) -> None:
        if self._near_misses:
            message = "%d wrong replies mention their reference. To have a model grade them, add --judge-url URL."
            log.warning(message, self._near_misses)
