"""DROP, in the form that openai/simple-evals publishes."""

from __future__ import annotations

import re
import string
from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.extracted import Extracted
from ..grading.overlap import answer_tokens
from ..grading.short_answer import extract_short_answer
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import VALIDATION_AS_TEST, Card
from .utils.download import SIMPLE_EVALS
from .utils.files import json_document, typed_rows

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = ("a", "an", "the")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_BETWEEN_SPANS = re.compile(r"[,;] (?:and )?| and | & ")


class _Line(Struct):
    context: str
    ref_text: str  # the accepted answers, between vertical bars


class _Date(Struct):
    day: str = ""
    month: str = ""
    year: str = ""


class _Answer(Struct):
    number: str | float = ""
    spans: list[str] = []
    date: _Date = field(default_factory=_Date)

    def text(self) -> str:
        """As simple-evals writes it."""
        date = " ".join(filter(None, (self.date.day, self.date.month, self.date.year)))
        return str(self.number) or " and ".join(self.spans) or date


class _Question(Struct):
    question: str
    answer: _Answer
    validated_answers: list[_Answer] = []


class _Passage(Struct):
    passage: str
    qa_pairs: list[_Question]


def _row(file: Path, prompt: str, accepted: list[str]) -> Row:
    if not (answers := list(dict.fromkeys(answer for answer in accepted if answer.strip()))):
        raise ConfigError(f"{file} has a question with no answer. Use the benchmark's own file.")
    return {"prompt": prompt, "completion": answers[0], "answers": "|".join(answers)}


def _rows(file: Path) -> Rows:
    if file.suffix != ".json":
        return (_row(file, line.context, line.ref_text.split("|")) for line in typed_rows(file, _Line))
    return (
        _row(file, f"Passage: {passage.passage}\nQuestion: {pair.question}\nAnswer:", accepted)
        for passage in json_document(file, dict[str, _Passage]).values()
        for pair in passage.qa_pairs
        if any(accepted := [answer.text() for answer in (pair.answer, *pair.validated_answers)])
    )


CARD = Card(
    folder="drop",
    paper="Dua et al. 2019, arXiv 1903.00161",
    licence="CC BY-SA 4.0",
    source=SIMPLE_EVALS,
    sizes={"validation": 9536},
    files={
        split: [f"drop_v0_{name}.jsonl.gz", f"drop_v0_{name}.jsonl", f"{name}.jsonl", f"drop_dataset_{name}.json"]
        for split, name in (("train", "train"), ("validation", "dev"))
    },
    aliases=VALIDATION_AS_TEST,
    proof="golds",
)


@LOAD_DATASET.register_module()
class DropOpenAIDataset(Benchmark):
    """`prompt` is the passage and the question. `answers` has bars between them; `completion` is the first."""

    card = CARD
    rows = staticmethod(_rows)


def _words(text: str) -> list[str]:
    """DROP's normal form: lower case, cut at hyphens, without punctuation and articles, numbers by value."""
    return answer_tokens(text, _between_numbers)


def _between_numbers(text: str) -> list[str]:
    words = (token.translate(_NO_PUNCTUATION) for token in re.split(r"[\s-]", text))
    return [word.lstrip("0") or "0" if word.isdecimal() else word for word in words if word and word not in _ARTICLES]


def _spans(text: str) -> Counter[tuple[str, ...]]:
    """The items of an answer, whose order does not count. The data file has them joined by "and"."""
    return Counter(filter(None, (tuple(_words(span)) for span in _BETWEEN_SPANS.split(text))))


def _f1(given: set[str], gold: set[str]) -> float:
    """An answer that has none of the gold's numbers earns nothing for its other words."""
    numbers = {word for word in gold if _NUMBER.fullmatch(word)}
    if numbers and not numbers & given:
        return 0.0
    return 2 * len(given & gold) / (len(given) + len(gold)) if given or gold else 1.0


@ICL_EVALUATORS.register_module()
class DropOpenAIEvaluator(SampleEvaluator):
    """The paper's F1 and exact match, each against the best of the accepted answers."""

    metrics = ("f1", "exact_match")

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if not isinstance(answer, Extracted):  # AISBench's configs have no postprocessor
            answer = extract_short_answer(answer) or answer
        # The authors' script reads "74.3%" as 743 and -8 as 8. Here a number keeps its value.
        given, golds = answer, reference.split("|")
        words, spans = _words(given), _spans(given)
        exact = any(words == _words(gold) or (spans and spans == _spans(gold)) for gold in golds)
        f1 = 1.0 if exact else max(_f1({*words}, {*_words(gold)}) for gold in golds)
        return Grade(exact, {"f1": 100 * f1, "exact_match": 100.0 * exact})
