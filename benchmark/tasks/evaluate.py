"""Scoring: from a job's stored answers to its result and each sample's score."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, BinaryIO

import msgspec
from msgspec import structs

from ..calculators.tally import Scored, Tally, averaged_name
from ..core.grades import Counts, Metric, Result, SampleScore
from ..core.registry import TASKS
from ..grading.confusion import confusion_matrix
from ..openicl.icl_evaluator import TranscriptEvaluator
from .grader import LONGEST_ANSWER, Grader, leading_score
from .identity import category_name, question_key, units
from .reading import Assessment

_MOST_NAMES, _QUESTIONS_FOR_ONE_REPLY = 16, 8
_encode_score = msgspec.json.Encoder().encode


@TASKS.register_module()
class OpenICLEvalTask:
    """Scores one model on one dataset."""

    def __init__(self, grader: Grader, keep_details: bool = False) -> None:
        self.grader, self.job, self.abbr = grader, grader.job, grader.reader.source.abbr
        self.details: list[dict[str, Any]] | None = [] if keep_details else None
        self._bounds = grader.reader.grading.evaluator.bounds
        self._whole = self._new_tally()
        self._parts: dict[str, Tally] = defaultdict(self._new_tally)
        self._group_by = self.job.dataset.eval_cfg.get("group_by") if grader.has_categories else None
        self._repeats_differ = False
        self._asked = hashlib.sha256()
        self._models: dict[str, None] = {}
        self._system_fingerprints: dict[str, None] = {}
        self._replies: set[int] = set()  # until two differ

    def _new_tally(self) -> Tally:
        repeats, ks = self.job.repeats, self.job.dataset.k
        if isinstance(self.grader.reader.grading.evaluator, TranscriptEvaluator):
            return Tally(self._bounds, repeats, ks or [*range(1, min(repeats, 9)), repeats], of_episodes=True)
        return Tally(self._bounds, repeats, ks or [repeats])

    def run(self, score_file: BinaryIO) -> Result:
        self.grader.prepare()
        for ids in self._questions():
            self._score_question(ids, score_file)
        dataset = self.job.dataset.dataset
        full_size = max(dataset.full_size() or 0, dataset.reader.available)
        result = Result(
            model=self.job.owner,
            dataset=self.abbr,
            answers=None if self.abbr == self.job.abbr else self.job.abbr,
            version=self.job.dataset.version,
            mode=self.job.inferencer.mode,
            metrics=self._metrics(self._whole),
            counts=self._whole.counts,
            confusion=confusion_matrix(self._whole.pooled) or None,
            questions=len(self.job.ids),
            repeats=self.job.repeats,
            settings=self.job.settings or None,
            user_model=self.job.user_model,
            max_out_len=self.job.max_out_len,
            confidential=dataset.confidential,
            answered_by=list(self._models) or list(filter(None, [self.job.asked_name])),
            system_fingerprints=sorted(self._system_fingerprints),
        )
        return structs.replace(
            result,
            judge_usage=self.grader.reader.judge_usage(),
            benchmark_questions=full_size if full_size > len(self.job.ids) else None,
            question_set=self._asked.hexdigest()[:12] if full_size > len(self.job.ids) else None,
            identical_repeats=self.job.repeats > 1 and not self._repeats_differ and result.complete,
            own_examples=sum(id in self.job.prompter.given_away for id in self.job.ids),
            one_reply=self._got_one_reply(result.counts),
            parts=[
                structs.replace(
                    result,
                    dataset=f"{self.abbr}_{name}",
                    metrics=self._metrics(tally),
                    counts=tally.counts,
                    confusion=confusion_matrix(tally.pooled) or None,
                    questions=tally.counts.samples // self.job.repeats,
                )
                for name, tally in self._parts.items()
            ],
        )

    def _got_one_reply(self, counts: Counts) -> bool:
        answered = (counts.samples - counts.failed - counts.rejected) // self.job.repeats
        return len(self._replies) == 1 and answered >= _QUESTIONS_FOR_ONE_REPLY

    def _note_its_source(self, found: Assessment) -> None:
        if found.model and len(self._models) < _MOST_NAMES:
            self._models[found.model] = None
        if found.system_fingerprint and len(self._system_fingerprints) < _MOST_NAMES:
            self._system_fingerprints[found.system_fingerprint] = None
        if found.reply_hash and len(self._replies) < 2:
            self._replies.add(found.reply_hash)

    def _questions(self) -> Iterable[Sequence[int]]:
        """The rows of each question: one, unless the dataset asks a question in several forms."""
        if not self.job.dataset.dataset.unit_column:
            return ((id,) for id in self.job.ids)
        return (unit.ids for unit in units(self.job.dataset, self.job.ids))

    def _score_question(self, ids: Sequence[int], score_file: BinaryIO) -> None:
        dataset, forms, tallies = self.job.dataset.dataset, [], [self._whole]
        for id in ids:
            row = dataset.test[id]
            category = category_name(row.get(self._group_by)) if self._group_by else None
            tallies[1:] = [self._parts[category]] if category else []
            question = question_key(dataset, row)
            self._asked.update(question.encode())
            assessed = [self.grader.take(id, repeat, row) for repeat in range(self.job.repeats)]
            scored = [self._scored(found) for found in assessed]
            for repeat, found in enumerate(assessed):
                score_file.write(
                    _encode_score(self._sample_score(id, repeat, question, category, found, scored[repeat])) + b"\n"
                )
                self._note_its_source(found)
                for tally in tallies:
                    _count(tally.counts, found)
                    if found.grade and found.grade.pooled is not None:
                        tally.pooled.append(found.grade.pooled)
            if len(assessed) > 1:
                self._cast_votes(assessed, scored)
                self._repeats_differ |= len({found.reply_hash for found in assessed}) > 1
            forms.append([sample for sample in scored if sample])
            if self.details is not None:
                self.details.append(self._detail(id, assessed, forms[-1]))
        for tally in tallies:
            tally.add(forms)

    def _scored(self, found: Assessment) -> Scored | None:
        if found.outcome == "failed" or not (grade := found.grade):
            return None
        return Scored(self.grader.scores(grade), grade.weights, grade.correct)

    def _cast_votes(self, assessed: list[Assessment], scored: list[Scored | None]) -> None:
        """Equivalent answers vote together. A right and a wrong one cannot be equivalent."""
        evaluator = self.grader.reader.voter
        vote_of: dict[Hashable, int] = {}
        seen: list[tuple[Any, bool | None]] = []
        contested = len({sample.right for sample in scored if sample}) > 1
        for found, sample in zip(assessed, scored, strict=True):
            if not (contested and sample) or found.answer is None:
                continue
            if (key := evaluator.vote_key(found.answer)) not in vote_of:
                peers = (n for n, (_, right) in enumerate(seen) if right == sample.right)
                vote_of[key] = next((n for n in peers if evaluator.same(seen[n][0], found.answer)), len(seen))
                if vote_of[key] == len(seen):
                    seen.append((found.answer, sample.right))
            sample.vote = vote_of[key]

    def _sample_score(
        self,
        id: int,
        repeat: int,
        question: str,
        category: str | None,
        found: Assessment,
        scored: Scored | None,
    ) -> SampleScore:
        return SampleScore(
            id=id,
            repeat=repeat,
            question=question,
            outcome=found.outcome or "failed",
            score=leading_score(scored.scores, self._bounds) if scored else None,
            answer=_shown(found.answer),
            gold=_shown(found.reference),
            rule=found.rule,
            span=found.span,
            note=found.grade.note if found.grade else None,
            category=category,
            output_tokens=found.usage.output_tokens,
            line=self.job.answers.line(id, repeat),
        )

    def _detail(self, id: int, assessed: list[Assessment], scored: list[Scored]) -> dict[str, Any]:
        detail: dict[str, Any] = {
            "example_abbr": f"{self.abbr}_test_{id}",
            "pred": [found.answer for found in assessed],
            "answer": [found.reference for found in assessed],
            "correct": [found.grade and found.grade.correct for found in assessed],
            "outcome": [found.outcome for found in assessed],
        }
        own = self.grader.details.get(id, [])
        detail |= {key: [each.get(key) for each in own] for key in (own[0] if own else ())}
        if len(scored) > 1 and scored[0].right is not None:
            detail[f"avg@{self.job.repeats}"] = sum(bool(sample.right) for sample in scored) / len(scored)
            detail |= self._whole.repeat_figures(scored)
        return detail

    def _metrics(self, tally: Tally) -> list[Metric]:
        found = self.grader.metrics(tally.means()) + self.grader.pooled_metrics(tally.pooled)
        metrics = {metric.name: metric for metric in found}.values()  # a pooled metric replaces a mean of its name
        named = [structs.replace(metric, name=averaged_name(metric.name, self.job.repeats)) for metric in metrics]
        return named + tally.repeat_metrics()


def _shown(value: Any) -> str | None:
    if isinstance(value, (dict, list)):
        value = json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)
    return None if value is None else str(value)[:LONGEST_ANSWER]


def _count(counts: Counts, found: Assessment) -> None:
    counts.samples += 1
    if found.outcome not in ("correct", "wrong"):
        outcome = found.outcome or "failed"
        setattr(counts, outcome, getattr(counts, outcome) + 1)
    counts.episodes_cut += found.episode_cut and found.outcome == "truncated"
    counts.misread += found.misread
    counts.prompts_cut += found.prompt_cut
    counts.prompts_shortened += found.prompt_shortened
    counts.limits_lowered += found.limit_lowered
    counts.looping += found.looping
    counts.only_reasoning += found.only_reasoning
    counts.other_model += found.other_model
    counts.grader_timeouts += bool(found.grade and found.grade.timed_out)
    counts.add_usage(found.usage)
    if found.seconds is not None:
        counts.seconds = (counts.seconds or 0) + found.seconds
