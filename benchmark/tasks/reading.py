"""The first half of scoring: from a stored transcript to what its evaluator is given. The rules for scores are here."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, structs

from ..core.endings import known_ending
from ..core.grades import Counts, Grade, Outcome, Row
from ..core.replies import STOP_BEFORE_LIMIT, Usage
from ..datasets.entry import Grading
from ..grading.degenerate import is_loop
from ..grading.extracted import Extracted, is_stated
from ..grading.reasoning import thought_apart
from ..openicl.icl_evaluator.icl_base_evaluator import TranscriptEvaluator
from ..store.prediction import Prediction, StoredReply
from .job import Job


class Assessment(Struct, gc=False):
    """One sample on its way to a score."""

    outcome: Outcome | None = None  # None while there is something to grade
    to_grade: Any = None  # what the evaluator is given: the answer, a judge's verdict, or the transcript
    answer: Any = None
    reference: Any = None
    grade: Grade | None = None
    rule: str | None = None
    span: tuple[int, int] | None = None
    cut_off: bool = False  # the output limit cut the reply, and no extractor found an answer in it
    episode_cut: bool = False
    misread: bool = False
    prompt_cut: bool = False
    prompt_shortened: bool = False
    limit_lowered: bool = False
    looping: bool = False
    only_reasoning: bool = False
    other_model: bool = False
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage = Usage()
    seconds: float | None = None
    reply_hash: int = 0

    def record(self, grade: Grade) -> None:
        """Partial credit shows as wrong; the sample's score tells how much it earned."""
        self.grade, self.to_grade = grade, None
        if grade.answer is not None:
            self.answer = grade.answer
        if grade.failed:
            self.outcome = "failed"
        elif self.outcome is None:
            wrong: Outcome = "truncated" if self.cut_off else "unparsed" if grade.unparsed else "wrong"
            self.outcome = "correct" if grade.correct else wrong


def ending_of(job: Job, finish_reason: str | None) -> str | None:
    """Our word for how a stored reply ended; None if that was a failure."""
    if not finish_reason or finish_reason in job.model.policy.accept_finish_reasons:
        return "stop"
    return known_ending(finish_reason)


def met_the_limit(reply: StoredReply) -> bool:
    return reply.finish_reason in ("length", STOP_BEFORE_LIMIT)


def is_blank(answer: Any) -> bool:
    return answer is None or (isinstance(answer, str) and not answer.strip())


def final_text(job: Job, line: Prediction, reply: StoredReply) -> Any:
    """One of the line's replies without its reasoning; empty if the model never got past that."""
    text = reply.prediction
    if not isinstance(text, str):
        return text
    if not reply.reasoning:  # other tools, and releases that did not know its format, store it in the prediction
        text = thought_apart(text, cut_off=False)[1]
    # Where the chat template opens the thought, a cut-off reply with no closing tag is all thought.
    thinks_first = job.answers.unopened_thoughts or job.model.policy.thinks_first
    if thinks_first and met_the_limit(reply) and not reply.reasoning:
        return ""
    return job.model.postprocess(text) if job.model.postprocess and text else text


class AnswerReader:
    """Reads a job's answers by rule. `judge.VerdictReader` has a model read them."""

    ready_at_once = True  # a sample can be read as soon as its answer is stored

    def __init__(self, job: Job, grading: Grading) -> None:
        self.job, self.grading = job, grading
        self.source = job  # whose stored lines the evaluator gets, and whose name the result has
        self.voter = grading.evaluator  # says which answers are equivalent

    def judge_usage(self) -> Counts | None:
        return None

    def read(self, id: int, repeat: int, row: Row) -> Assessment:
        """The outcome is set only where there is nothing to grade."""
        job, clean = self.job, self.grading.clean_reference
        gold, line = job.dataset.gold(row), job.answers.read(id, repeat)
        found = Assessment(reference=clean(gold) if clean else gold)
        if line is None:
            found.outcome = "failed"
            return found
        found.usage, found.seconds, found.prompt_cut = line.usage, line.seconds, line.prompt_cut
        found.prompt_shortened = line.prompt_shortened
        found.model, found.system_fingerprint = line.model, line.system_fingerprint
        found.limit_lowered, found.other_model = line.limit_lowered, job.answerer.is_other(line.model)
        ending = ending_of(job, line.finish_reason)  # another tool, or an older release, stored the service's word
        if found.other_model or not ending:
            found.outcome = "failed"
            return found
        if line.rejected or ending == "content_filter":
            found.outcome, found.rule = "rejected", line.rejected or ending
            return found
        if line.finish_reason and line.finish_reason != ending:
            line = structs.replace(line, finish_reason=ending)
        if job.repeats > 1 or isinstance(line.prediction, str):
            found.reply_hash = hash((line.reasoning, str(line.prediction), str(line.tool_calls), str(line.messages)))
        if isinstance(line.prediction, str):
            found.looping = is_loop(line.prediction or line.reasoning)
            found.only_reasoning = (
                bool(line.reasoning) and ending == "stop" and is_blank(line.prediction) and not line.tool_calls
            )
        text, found.episode_cut = final_text(job, line, line), bool(line.ended_by)
        if isinstance(self.grading.evaluator, TranscriptEvaluator):
            found.to_grade = structs.replace(line, prediction=text).transcript()
            found.answer, found.cut_off = text or None, line.finish_reason == "length" or found.episode_cut
        elif found.episode_cut:  # the model had not come to its answer
            found.outcome = "truncated"
        else:
            self._extract(found, line, text, row)
        return found

    def _extract(self, found: Assessment, line: Prediction, text: Any, row: Row) -> None:
        extract, second_opinion = self.grading.extract, self.grading.second_opinion
        answer, truncated = text, line.finish_reason == "length"
        if extract and not is_blank(text):
            answer = extract(text, row)
            if second_opinion and (ours := second_opinion(text)):
                found.misread = ours != answer and (not truncated or is_stated(ours))
        if is_blank(answer) or (truncated and not is_stated(answer)):
            found.outcome = "truncated" if truncated else "unparsed"
            return
        found.answer = found.to_grade = answer
        found.cut_off = truncated and not extract
        if isinstance(answer, Extracted):
            found.rule, found.span = answer.rule, answer.span
        if found.span and text != line.prediction:
            shift = str(line.prediction).rfind(text)
            found.span = (found.span[0] + shift, found.span[1] + shift) if shift >= 0 else None
