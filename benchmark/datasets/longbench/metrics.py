"""LongBench's metrics, as its authors define them (THUDM/LongBench@2e00731f8d0b). The best of the answers counts."""

from __future__ import annotations

import re
import string
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...core.replies import Transcript
from ...grading.libraries import chinese_words
from ...openicl.icl_evaluator import SampleEvaluator, TranscriptEvaluator

_CHINESE_SIGNS = (
    "！？｡。＂＃＄％＆＇（）＊＋，－／：；＜＝＞＠［＼］＾＿｀｛｜｝～｟｠｢"
    "｣､、〃》「」『』【】〔〕〖〗〘〙〚〛〜〝〞〟〰〾〿–—‘’‛“”„‟…‧﹏"
)
_WITHOUT_SIGNS = str.maketrans("", "", string.punctuation)
_WITHOUT_CHINESE_SIGNS = str.maketrans("", "", string.punctuation + _CHINESE_SIGNS)


class _BestOfAnswers(SampleEvaluator):
    metrics, binary = ("score",), False

    def __init__(self, language: str = "en") -> None:
        if language not in ("en", "zh"):
            raise ConfigError(f"`language` cannot be `{language}`. Choose from: en, zh.")
        self.chinese = language == "zh"

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        raise NotImplementedError

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        golds = reference["answers"] if isinstance(reference, dict) else reference
        best = max((self.similarity(str(answer), str(gold), row) for gold in golds), default=0)
        return Grade(best == 1, {"score": 100 * best})


class _ByWords(_BestOfAnswers):
    def prepare(self, options: Any) -> None:
        if self.chinese:
            chinese_words("")


@ICL_EVALUATORS.register_module()
class LongBenchF1Evaluator(_ByWords):
    def _tokens(self, text: str) -> Counter[str]:
        if self.chinese:
            return Counter(" ".join(chinese_words(text)).lower().translate(_WITHOUT_CHINESE_SIGNS).split())
        return Counter(re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_WITHOUT_SIGNS)).split())

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        given, expected = self._tokens(reply), self._tokens(gold)
        return 2 * (given & expected).total() / (given.total() + expected.total() or 1)


@ICL_EVALUATORS.register_module()
class LongBenchRougeEvaluator(_ByWords):
    """ROUGE-L as the `rouge` package has it: over sets of words, with sentences that end at a full stop."""

    def _sentences(self, text: str) -> list[list[str]]:
        text = " ".join(chinese_words(text)) if self.chinese else text
        return [sentence.split() or [""] for sentence in text.split(".") if sentence]

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        given, expected = self._sentences(reply), self._sentences(gold)
        shared = {word for theirs in expected for ours in given for word in _common_subsequence(theirs, ours)}
        distinct = sum(len({word for sentence in text for word in sentence}) for text in (given, expected))
        return 2 * len(shared) / (distinct or 1)


def _common_subsequence(gold: list[str], reply: list[str]) -> Iterator[str]:
    """Backwards. The usual table of lengths is held as bits, a row in each integer (Hyyrö 2004)."""
    places: dict[str, int] = {}
    for place, word in enumerate(reply):
        places[word] = places.get(word, 0) | 1 << place
    rows = [(1 << len(reply)) - 1]  # a zero bit is a column at which the length grows
    for word in gold:
        matched = rows[-1] & places.get(word, 0)
        rows.append((rows[-1] + matched | rows[-1] - matched) & rows[0])

    def length(row: int, column: int) -> int:
        return column - (rows[row] & (1 << column) - 1).bit_count()

    row, column = len(gold), len(reply)
    left = length(row, column)
    while left:
        if gold[row - 1] == reply[column - 1]:
            yield gold[row - 1]
            row, column, left = row - 1, column - 1, left - 1
        elif rows[row] >> column - 1 & 1:  # the column before it is as long
            column -= 1
        else:
            row -= 1


@ICL_EVALUATORS.register_module()
class LongBenchCountEvaluator(_BestOfAnswers):
    """The share of the reply's numbers that are the right one."""

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        numbers = re.findall(r"\d+", reply)
        return numbers.count(re.sub(r"\D", "", gold)) / (len(numbers) or 1)


@ICL_EVALUATORS.register_module()
class LongBenchRetrievalEvaluator(LongBenchCountEvaluator):
    """The answer is a paragraph's number."""


@ICL_EVALUATORS.register_module()
class LongBenchCodeSimEvaluator(_BestOfAnswers, TranscriptEvaluator):
    """The likeness of the first line that has no comment or fence, in whole percent."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        """It takes the transcript, because a reply of nothing but indentation earns points too."""
        return super().grade(answer.last.text if isinstance(answer, Transcript) else answer, reference, row)

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        line = next((line for line in reply.lstrip("\n").split("\n") if not re.search("[`#]|//", line)), "")
        return round(100 * SequenceMatcher(None, line, gold).ratio()) / 100


@ICL_EVALUATORS.register_module()
class LongBenchClassificationEvaluator(_BestOfAnswers):
    """One over the number of classes that the reply names, if the right one is among them."""

    def similarity(self, reply: str, gold: str, row: Row) -> float:
        named = [name for name in row.get("all_classes") or () if name in reply]
        # A class that is part of the right one's name is not counted, but the authors' loop skips the one after it.
        counted, skips = 0, False
        for name in named:
            skips = not skips and name in gold and name != gold
            counted += not skips
        return 1 / counted if gold in named else 0
