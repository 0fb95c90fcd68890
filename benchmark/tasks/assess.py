"""From a stored reply to its outcome. The rules for scores are applied here, and only here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from ..core.records import STOP_BEFORE_LIMIT, Grade, Outcome, Prediction, Row
from ..datasets.entry import Grading
from ..grading.reasoning import thought_apart
from ..openicl.icl_evaluator import SampleEvaluator
from .job import Job

# Runs an evaluator's `grade` where the runner wants it run.
Grader = Callable[[SampleEvaluator, Any, Any, Row], Grade]


class Assessment(Struct, gc=False):
    outcome: Outcome | None = None  # None until an answer has been graded
    answer: Any = None
    reference: Any = None
    grade: Grade | None = None
    rule: str | None = None
    span: tuple[int, int] | None = None
    cut_off: bool = False  # the output limit cut the reply, and no extractor found an answer in it
    misread: bool = False
    prompt_cut: bool = False
    usage: tuple[int | None, int | None, int | None, float | None] = (None, None, None, None)
    reply_hash: int = 0


def met_the_limit(prediction: Prediction) -> bool:
    return prediction.finish_reason in ("length", STOP_BEFORE_LIMIT)


def final_text(job: Job, prediction: Prediction) -> Any:
    """The reply without its reasoning; empty if the model never got past that."""
    text = prediction.prediction
    if not isinstance(text, str):
        return text
    if not prediction.fingerprint:  # AISBench stores the reasoning inside the prediction
        text = thought_apart(text, cut_off=False)[1]
    # Where the chat template opens the thought, a cut-off reply with no closing tag is all thought.
    thinks_first = job.answers.unopened_thoughts or job.model.policy.thinks_first
    if thinks_first and met_the_limit(prediction) and not prediction.reasoning:
        return ""
    return job.model.postprocess(text) if job.model.postprocess and text else text


def is_blank(answer: Any) -> bool:
    return answer is None or (isinstance(answer, str) and not answer.strip())


def read_answer(job: Job, grading: Grading, prediction: Prediction | None, row: Row) -> Assessment:
    """Extract the answer. The outcome is set only where there is none to grade."""
    gold = job.dataset.gold(row)
    found = Assessment(reference=grading.clean_reference(gold) if grading.clean_reference else gold)
    if prediction is None:
        found.outcome = "failed"
        return found
    found.usage = (
        prediction.input_tokens,
        prediction.output_tokens,
        prediction.cached_tokens,
        prediction.seconds,
    )
    found.prompt_cut = prediction.prompt_cut
    if prediction.rejected:
        found.outcome, found.rule = "rejected", prediction.rejected
        return found
    if job.repeats > 1:
        found.reply_hash = hash((prediction.reasoning, str(prediction.prediction)))
    answer = text = final_text(job, prediction)
    truncated = prediction.finish_reason == "length"
    if grading.extracts and not is_blank(text):
        answer = grading.read(text, row)
        if grading.second_opinion and (ours := grading.second_opinion(text)):
            found.misread = ours != answer and (not truncated or getattr(ours, "stated", True))
    if is_blank(answer) or (truncated and not getattr(answer, "stated", True)):
        found.outcome = "truncated" if truncated else "unparsed"
        return found
    found.answer, found.cut_off = answer, truncated and not grading.extracts
    found.rule, found.span = getattr(answer, "rule", None), getattr(answer, "span", None)
    if found.span and text != prediction.prediction:
        shift = str(prediction.prediction).rfind(text)
        found.span = (found.span[0] + shift, found.span[1] + shift) if shift >= 0 else None
    return found


def settle(found: Assessment, grade: Grade) -> Assessment:
    """Record a grade. Partial credit shows as wrong; the mark's score tells how much it earned."""
    found.grade = grade
    if grade.failed:
        found.outcome = "failed"
    elif found.outcome is None:
        found.outcome = "correct" if grade.correct else "truncated" if found.cut_off else "wrong"
    return found


def assess(job: Job, grading: Grading, grader: Grader, id: int, repeat: int, row: Row) -> Assessment:
    evaluator = grading.evaluator
    assert isinstance(evaluator, SampleEvaluator)
    found = read_answer(job, grading, job.answers.read(id, repeat), row)
    if found.outcome == "failed":
        return found
    if found.outcome:
        return settle(found, evaluator.grade_missing(found.reference, row))
    return settle(found, grader(evaluator, found.answer, found.reference, row))
