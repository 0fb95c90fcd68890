"""Classification: each reference is one of a few labels, which the prompt lists."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ....core.grades import Cell, Grade, Row
from ....core.registry import ICL_EVALUATORS
from ....grading.confusion import confusion_matrix, macro_f1
from ....grading.label import extract_label, label_key
from ....openicl.icl_evaluator import SampleEvaluator
from ..cells import RowError, shown
from ..columns import COLUMNS, Column
from .base import DataType, Parsed, Settings, written

MOST_LABELS = 1000
NO_LABEL = "(none)"  # the confusion matrix's column for replies that give no label


class Label(DataType):
    template = "Question: {question}\nLabel: "
    columns: ClassVar = {
        "question": Column((*COLUMNS["question"].names, "text", "文本"), "prompt"),
        "answer": Column((*COLUMNS["answer"].names, "label", "标签"), "other"),
    }

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._spellings: dict[str, str] = {}  # each label's first

    def reference(self, parsed: Parsed) -> str | None:
        if isinstance(parsed.answer, list) and len(parsed.answer) > 1:
            raise RowError(f"it has several labels, {shown(parsed.answer)}. Give one, or use the data type json.")
        if not (label := written(parsed.answer)):
            return None
        label = self._spellings.setdefault(label_key(label), label)
        if len(self._spellings) > MOST_LABELS:
            raise RowError(f"the file has over {MOST_LABELS:,} different labels. For free text, use the data type qa.")
        return label

    def prompt(self) -> dict[str, Any]:
        labels = sorted(self._spellings.values())
        listed = ("; " if any("," in label for label in labels) else ", ").join(labels)
        return {"template": self.template, "instruction": f"Reply with one of these labels: {listed}" if labels else ""}

    def grading(self) -> dict[str, Any]:
        return {"evaluator": {"type": "LabelEvaluator", "labels": sorted(self._spellings.values())}}


@ICL_EVALUATORS.register_module()
class LabelEvaluator(SampleEvaluator):
    """The reply gives the right one of `labels`. It adds macro-F1 and a confusion matrix."""

    reads_replies = True

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = tuple(map(str, labels))

    def find_answer(self, text: Any, row: Row) -> str:
        return extract_label(str(text), self.labels)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        given = answer if answer in self.labels else self.find_answer(answer, row) or NO_LABEL
        return Grade(given == str(reference), pooled=Cell(str(reference), str(given)))

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return Grade(False, pooled=Cell(str(reference), NO_LABEL))

    def pooled_metrics(self, pooled: Sequence[Cell]) -> dict[str, float]:
        return {"macro_f1": 100 * macro_f1(confusion_matrix(pooled), no_label=NO_LABEL)}
