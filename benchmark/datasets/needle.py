"""A needle in a haystack: one fact, at a chosen depth of a text of a chosen length. It needs no data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product
from random import Random
from typing import Any

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.lengths import checked_lengths, means

CARD = Card(
    folder="needle",
    paper="after Kamradt 2023, Needle In A Haystack",
    licence="none needed: it is generated",
    source=None,
    proof="golds",
)
_BUDGET = 32  # tokens of each length that are left for the reply
_SENTENCES_IN_A_PARAGRAPH = 6
_PLACES = ("harbour", "library", "orchard", "museum", "station", "garden", "castle", "market", "theatre", "school")
# A sentence of the haystack takes one phrase from each.
_PHRASES = (
    "In the morning|After the rain|Late in autumn|Before supper|On market day|At dusk|During the thaw|Now and then",
    "the baker|a young sailor|the old teacher|a traveller|the miller's son|a painter|the ferryman|our neighbour",
    "carried|mended|counted|painted|borrowed|sorted|sold|forgot|washed|admired|collected|packed",
    "some baskets|the nets|a few lanterns|the wooden chairs|several maps|the copper pans|some apples|the blankets",
    "near the bridge|behind the inn|along the river|under the elms|beside the well|on the hill|down the lane",
)
_CHOICES = [phrases.split("|") for phrases in _PHRASES]


class _Needle:
    least = 1

    def __init__(self, row: Row) -> None:
        self._seed, self._depth = f"{row['seed']} {row['context_length']} {row['depth']} {row['number']}", row["depth"]
        draw = Random(self._seed)
        self.place, self.answer = draw.choice(_PLACES), str(draw.randrange(100_000, 1_000_000))

    def text(self, size: int) -> str:
        draw = Random(f"{self._seed} haystack")
        sentences = [" ".join(map(draw.choice, _CHOICES)) + "." for _ in range(size)]
        sentences.insert(round(size * self._depth / 100), f"The secret code of the {self.place} is {self.answer}.")
        starts = range(0, len(sentences), _SENTENCES_IN_A_PARAGRAPH)
        story = "\n\n".join(" ".join(sentences[start : start + _SENTENCES_IN_A_PARAGRAPH]) for start in starts)
        return f"Read this text.\n\n{story}\n\nAccording to the text, what is the secret code of the {self.place}?"


@LOAD_DATASET.register_module()
class NeedleDataset(Benchmark):
    """`depths` are in percent. A row's `cell`, such as 4096@25, is its place in the report's heat map."""

    card = CARD

    @staticmethod
    def read(context_lengths: Sequence[int], depths: Sequence[int], samples: int = 1, seed: int = 42) -> Rows:
        if not (isinstance(depths, (list, tuple)) and depths and all(depth in range(101) for depth in depths)):
            raise ConfigError("`depths` must list whole percentages from 0 to 100.")
        lengths = checked_lengths(context_lengths, samples)
        for number, length, depth in product(range(samples), lengths, map(int, depths)):
            row = {"task": "needle", "context_length": length, "depth": depth, "number": number, "seed": seed}
            yield row | {"budget": _BUDGET, "cell": f"{length}@{depth}", "answer": _Needle(row).answer}

    def haystack(self, row: Row) -> _Needle:
        return _Needle(row)


@ICL_EVALUATORS.register_module()
class NeedleEvaluator(SampleEvaluator):
    """The reply gives the code, with or without separators."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        found = reference in re.findall(r"\d+", re.sub(r"(?<=\d{3})[, -](?=\d{3}\b)", "", str(answer)))
        return Grade(found, pooled=(row["context_length"], row["depth"], found))

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return self.grade("", reference, row)

    def pooled_metrics(self, pooled: Sequence[Any]) -> dict[str, float]:
        if len({(length, depth) for length, depth, _ in pooled}) < 2:  # one cell's accuracy says it all
            return {}
        by_length = means((length, 100.0 * found) for length, _, found in pooled)
        return {f"accuracy_{length}": score for length, score in sorted(by_length.items())}
