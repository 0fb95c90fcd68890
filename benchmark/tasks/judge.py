"""Grading by a judge model: a second job, whose questions hold the first job's answers."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError, check_keys
from ..core.grades import Counts, Row
from ..core.registry import ICL_INFERENCERS
from ..core.replies import Question, Reply, Request, Send
from ..datasets.entry import Grading, build_grading
from ..grading.reasoning import thought_apart
from ..models.engine.faults import Cause, Fault
from ..models.entry import ModelEntry
from ..openicl.icl_evaluator import SampleEvaluator
from ..openicl.icl_inferencer.icl_gen_inferencer import cut_at_stop
from ..openicl.prompter import Prompter
from .grader import RunGrade, assess
from .job import Job
from .reading import AnswerReader, Assessment, final_text, is_blank
from .sampling import OF_A_JUDGE

JUDGE_KEY = "datasets.judge_infer_cfg.judge_model"  # for advice that names --cfg-options

_KEYS = (
    "judge_model",
    "judge_dataset_type",
    "judge_reader_cfg",
    "prompt_template",
    "ice_template",
    "retriever",
    "inferencer",
    "rule_first",
)
_TRIES_FOR_A_VERDICT = 2
_TERSE = 20  # characters; a longer reply that the output limit cut may have been about to change its mind
_STAND_IN = "the-answer-under-judgement"


class _JudgePrompter(Prompter):
    """Rows gain the answer under judgement, and keep their gold."""

    hides_gold = False
    judged: Row = {}  # noqa: RUF012 (replaced, never changed)

    def row(self, position: int) -> Row:
        return super().row(position) | self.judged


class JudgeJob(Job):
    """The judge on one model's answers to one dataset."""

    prompter: _JudgePrompter

    def __init__(self, judged: Job, judge: ModelEntry, run_grade: RunGrade) -> None:
        super().__init__(judge, judged.dataset, judged.repeats)
        cfg = judged.dataset.cfg["judge_infer_cfg"]
        check_keys(cfg, _KEYS, "`judge_infer_cfg`")
        if not (cfg.get("prompt_template") or cfg.get("ice_template")):
            raise ConfigError(f"`{judged.abbr}`: `judge_infer_cfg` needs a `prompt_template`.")
        self.judged, self._run_grade = judged, run_grade
        self.owner, self.abbr = judged.owner, f"{judged.abbr}-{judge.abbr}"
        self.inferencer = ICL_INFERENCERS.build(cfg.get("inferencer") or "GenInferencer")
        self.prompter = _JudgePrompter(judged.dataset.dataset, cfg)
        self.rule = build_grading(cfg["rule_first"]) if cfg.get("rule_first") else None
        self._by_rule: dict[tuple[int, int], Assessment] = {}

    def protocol_sampling(self) -> Any:
        return OF_A_JUDGE

    def check(self) -> None:
        try:
            self.inferencer.check(self.model.model)
            prompt = self._render_with(0, [_STAND_IN])[0].origin_prompt()
            self.prompter.check_placeholders(self.prompter.row(0))
            if _STAND_IN not in str(prompt):
                raise ConfigError("Its prompt does not show the answer. Put {model_answer} in it.")
            if self.rule and not isinstance(self.rule.evaluator, SampleEvaluator):
                raise ConfigError("The evaluator of `rule_first` must be a SampleEvaluator, as the shipped ones are.")
            if self.rule and self.dataset.grading.evaluator.right_verdict is None:
                raise ConfigError("With `rule_first`, the evaluator in `eval_cfg` needs a `right_verdict`, such as A.")
        except ConfigError as error:
            raise ConfigError(f"The judge of `{self.judged.abbr}`: {error}") from None

    def question(self, id: int, repeat: int) -> tuple[Question, str] | None:
        return self._render_with(id, turns) if (turns := self.turns(id, repeat)) else None

    def turns(self, id: int, repeat: int) -> list[Any]:
        """The reply at each turn, without its reasoning; nothing where there is no answer to judge."""
        line = self.judged.answers.read(id, repeat)
        if not line or line.rejected:
            return []
        texts = [final_text(self.judged, line, turn) for turn in line.turns or [line]]
        return [] if all(map(is_blank, texts)) else texts

    def _render_with(self, id: int, turns: list[Any]) -> tuple[Question, str]:
        self.prompter.judged = {
            **dict.fromkeys(("model_answer", "prediction"), turns[-1]),
            **dict.fromkeys(("reference", "obj_gold"), self.dataset.gold(self.dataset.dataset.test[id])),
            "model_turns": turns,
        }
        return self.render(id)

    def gold(self, id: int, repeat: int) -> object:
        prediction = self.judged.answers.read(id, repeat)
        return prediction and prediction.uuid

    def by_rule(self, id: int, repeat: int) -> Assessment | None:
        if self.rule and (id, repeat) not in self._by_rule:
            row = self.dataset.dataset.test[id]
            self._by_rule[id, repeat] = assess(AnswerReader(self.judged, self.rule), self._run_grade, id, repeat, row)
        return self._by_rule.get((id, repeat))

    async def ask(self, send: Send, id: int, repeat: int) -> None:
        by_rule = await asyncio.to_thread(self.by_rule, id, repeat) if self.rule else None
        if not by_rule or by_rule.outcome != "correct":
            row = self.dataset.dataset.test[id]
            await super().ask(partial(self._readable_verdict, send, row=row), id, repeat)

    async def _readable_verdict(self, send: Send, request: Request, row: Row) -> Reply:
        """An unreadable verdict is not stored, so that --reuse asks for it again."""
        evaluator = self.dataset.grading.evaluator
        request = structs.replace(request, repeat=0)  # the judge is the same for every repeat
        for _ in range(_TRIES_FOR_A_VERDICT):
            reply = cut_at_stop(await send(request), request.stop)
            if reply.rejected:
                raise Fault(Cause.REFUSED, f"The judge rejected the answer: {reply.error or reply.rejected}")
            verdict = self.verdict(reply.prediction, row)
            if reply.finish_reason == "length" and (is_blank(verdict) or len(reply.text.strip()) > _TERSE):
                raise Fault(Cause.REFUSED, "Unreadable verdict: it hit the output limit", "Raise the judge's limit.")
            if is_blank(verdict):
                continue
            if not isinstance(evaluator, SampleEvaluator) or not evaluator.grade(verdict, None, row).failed:
                return reply
        raise Fault(Cause.REFUSED, f"Unreadable verdict: {reply.text[-200:]!r}", "Try a stronger judge.")

    def verdict(self, text: Any, row: Row) -> Any:
        """The verdict in a judge's reply, or the verdicts in a list of them."""
        if isinstance(text, list):
            return [self.verdict(each, row) for each in text]
        text = thought_apart(text, cut_off=False)[1]  # AISBench stores the reasoning inside the prediction
        text = self.model.postprocess(text) if self.model.postprocess and text else text
        extract = self.dataset.grading.extract
        return extract(text, row) if extract and not is_blank(text) else text


class VerdictReader(AnswerReader):
    """Gives the evaluator the judge's verdict on each answer."""

    ready_at_once = False

    def __init__(self, judge: JudgeJob) -> None:
        super().__init__(judge.judged, Grading(judge.dataset.grading.evaluator))  # the reply as it was written
        self.source = self._judge = judge
        if judge.rule:
            self.voter = judge.rule.evaluator

    def judge_usage(self) -> Counts:
        total = Counts()
        for sample in self._judge.samples(self._judge.ids):
            if verdict := self._judge.answers.read(sample.id, sample.repeat):
                total.samples += 1
                total.add_usage(verdict.usage)
        return total

    def read(self, id: int, repeat: int, row: Row) -> Assessment:
        judge, found = self._judge, super().read(id, repeat, row)
        if found.outcome:
            if not (turns := judge.turns(id, repeat)):
                return found
            # The last turn has no answer, but an earlier one has.
            found.answer, found.cut_off, found.outcome = turns[-1], found.outcome == "truncated", None
        if by_rule := judge.by_rule(id, repeat):
            found.answer, found.span = by_rule.answer or found.answer, by_rule.span
            if by_rule.outcome == "correct":
                found.rule, found.to_grade = by_rule.rule, self.grading.evaluator.right_verdict
                return found
        stored = judge.answers.read(id, repeat)
        if stored and judge.answerer.is_other(stored.model):
            stored = None
        verdict = found.to_grade = judge.verdict(stored.prediction, row) if stored else None
        if is_blank(verdict):
            found.outcome = "failed"
        else:
            found.rule = f"judge: {', '.join(verdict) if isinstance(verdict, list) else verdict}"[:200]
        return found
