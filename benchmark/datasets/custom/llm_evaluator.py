"""OpenCompass's judge evaluators. `compat/opencompass.py` turns a config's use of them into a `judge_infer_cfg`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, ICL_PROMPT_TEMPLATES, TEXT_POSTPROCESSORS
from ...grading.verdict import read_verdict
from ...openicl.icl_evaluator import SampleEvaluator
from ...openicl.icl_prompt_template import BasePromptTemplate
from ...utils.prompt import Dialogue


@ICL_EVALUATORS.register_module()
class GenericLLMEvaluator(SampleEvaluator):
    """Grades the judge's reply. An unreadable one is a failure, not a wrong answer."""

    right_verdict = "A"

    def __init__(self, true_tag: str = "A", false_tag: str = "B") -> None:
        self.true_tag, self.false_tag = true_tag, false_tag
        self.right_verdict = true_tag

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        text = str(answer).strip()
        if (self.true_tag, self.false_tag) == ("A", "B"):
            verdict: str = read_verdict(text, {"CORRECT": "A", "INCORRECT": "B"})
        else:  # the longer tag first, since `incorrect` holds `correct`
            longer, shorter = sorted((self.true_tag, self.false_tag), key=len, reverse=True)
            said = ([longer] if longer in text else []) + ([shorter] if shorter in text.replace(longer, "") else [])
            verdict = said[0] if len(said) == 1 else ""
        return Grade(verdict == self.true_tag, failed=not verdict)


@ICL_EVALUATORS.register_module()
class CascadeEvaluator(SampleEvaluator):
    def __init__(self, **keys: Any) -> None:
        raise ConfigError("CascadeEvaluator needs a GenericLLMEvaluator as its `llm_evaluator`.")


def generic_llmjudge_postprocess(*arguments: Any, **keys: Any) -> None:
    raise ConfigError("`generic_llmjudge_postprocess` works only as GenericLLMEvaluator's `dict_postprocessor`.")


@ICL_PROMPT_TEMPLATES.register_module()
class LLMEvaluatorTemplate(BasePromptTemplate):
    """The judge's template, after the postprocessors that OpenCompass applies before judging."""

    def __init__(self, template: Any, on_prediction: Sequence[Any] = (), on_reference: Any = None) -> None:
        self._template: BasePromptTemplate = ICL_PROMPT_TEMPLATES.build(template)
        self._on_prediction = list(map(TEXT_POSTPROCESSORS.bind, on_prediction))
        self._on_reference = on_reference and TEXT_POSTPROCESSORS.bind(on_reference)

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        for postprocess in self._on_prediction:
            row = row | {"prediction": postprocess(row["prediction"]) or ""}
        if self._on_reference:
            row = row | dict.fromkeys(("reference", "obj_gold"), self._on_reference(row["reference"]))
        return self._template.render(row)
