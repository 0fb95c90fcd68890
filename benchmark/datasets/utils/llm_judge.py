"""AISBench's names for grading by a judge model that answers A (right) or B (wrong)."""

from __future__ import annotations

from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS
from ...grading.verdict import read_verdict
from ...openicl.icl_evaluator import SampleEvaluator


class LLMJudgeDataset:
    """For `judge_dataset_type`. The judge always sees the dataset's own rows, so it holds nothing."""


@TEXT_POSTPROCESSORS.register_module()
def get_a_or_b(text: str) -> str:
    """Empty when the verdict is unreadable, which is a failure and not a wrong answer."""
    return read_verdict(text, {"CORRECT": "A", "INCORRECT": "B", "正确": "A", "不正确": "B", "错误": "B"})


@ICL_EVALUATORS.register_module()
class LLMJudgeCorrectEvaluator(SampleEvaluator):
    right_verdict = "A"  # stands in for the judge where `rule_first` has found the answer right

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        verdict = get_a_or_b(answer)
        return Grade(verdict == "A", failed=not verdict)
