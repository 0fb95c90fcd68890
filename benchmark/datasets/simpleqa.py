"""SimpleQA: short factual questions, graded by a judge."""

from __future__ import annotations

from typing import Any

from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.verdict import read_verdict
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import SIMPLE_EVALS, ModelScope
from .utils.files import csv_rows

_LETTERS = {"CORRECT": "A", "INCORRECT": "B", "NOT_ATTEMPTED": "C"}


CARD = Card(
    folder="simpleqa",
    paper="Wei et al. 2024, arXiv 2411.04368",
    licence="MIT",
    source=SIMPLE_EVALS,
    sizes={"test": 4326},
    files={"test": ["simple_qa_test_set.csv"]},
    summary_rows=("simpleqa-judge",),
    modelscope=ModelScope("evalscope/SimpleQA"),
    proof="stand-in",
)


@LOAD_DATASET.register_module()
class SimpleQADataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        return ({"problem": row["problem"], "answer": row["answer"]} for row in csv_rows(file, "problem", "answer"))


@TEXT_POSTPROCESSORS.register_module()
def simpleqa_verdict(text: str) -> str:
    return read_verdict(text, _LETTERS)


@ICL_EVALUATORS.register_module()
class SimpleQAEvaluator(SampleEvaluator):
    """Scores a judge's verdicts. `accuracy` is the paper's "correct", and `f_score` its F-score."""

    metrics = ("accuracy", "incorrect", "not_attempted")
    right_verdict = "A"

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if not (verdict := simpleqa_verdict(answer)):
            return Grade(failed=True)
        shares = {name: 100.0 * (verdict == letter) for name, letter in zip(self.metrics, "ABC", strict=True)}
        return Grade(verdict == "A", shares, note="not attempted" if verdict == "C" else None)

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return self.grade("C", reference, row)

    def derived_metrics(self, means: dict[str, float]) -> dict[str, float]:
        correct, attempted = means["accuracy"], means["accuracy"] + means["incorrect"]
        given_attempted = 100 * correct / attempted if attempted else 0.0
        f_score = 2 * correct * given_attempted / (correct + given_attempted) if correct else 0.0
        return {"accuracy_given_attempted": given_attempted, "f_score": f_score}
