"""The scoring stage: grades every job, and writes its result files."""

from __future__ import annotations

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from ..config.options import Options
from ..core.errors import ConfigError, RunError, user_code
from ..core.records import Metric, Result
from ..core.registry import TEXT_POSTPROCESSORS
from ..openicl.icl_evaluator import SampleEvaluator
from ..store.folder import RunFolder, replacing, write_json, write_text
from ..store.grades import discard_result, write_result
from ..tasks import OpenICLEvalTask
from ..tasks.assessor import Assessor
from .plan import Plan


class Scoring:
    def __init__(self, plan: Plan, options: Options) -> None:
        self.plan, self.options = plan, options
        self.errors: list[str] = []
        gradings = [job.dataset.grading for job in plan.jobs] + [job.rule for job in plan.judges.values() if job.rule]
        unique = {id(grading.evaluator): grading.evaluator for grading in gradings}
        self._evaluators = [evaluator for evaluator in unique.values() if isinstance(evaluator, SampleEvaluator)]

    @contextmanager
    def ready(self) -> Iterator[None]:
        """Entering proves that grading can work; leaving ends its workers."""
        for job in self.plan.jobs:
            if reason := job.dataset.dataset.unscorable:
                raise ConfigError(f"`{job.abbr}`: {reason} To get answers without a score, use --mode infer.")
        self._pool = ThreadPoolExecutor(self.plan.runner.graders, thread_name_prefix="grader")
        self._assessors = [
            Assessor(job, self.plan.judges.get(job), job.dataset.grading, self.plan.runner.grade, self._pool)
            for job in self.plan.jobs
        ]
        try:
            for evaluator in self._evaluators:
                self.plan.runner.prepare(evaluator, self.options)
            yield
        finally:
            self._pool.shutdown(wait=False, cancel_futures=True)
            for evaluator in self._evaluators:
                evaluator.close()

    def overlap_inference(self) -> None:
        for assessor in self._assessors:
            assessor.begin_all()
            assessor.job.listeners.append(assessor.begin)

    def run(self, folder: RunFolder) -> list[Result]:
        thinkers = {job.owner for job in self.plan.jobs if job.answers.unopened_thoughts}
        for assessor in self._assessors:
            assessor.job.answers.unopened_thoughts = assessor.job.owner in thinkers  # any dataset may show it
            assessor.begin_all()
        results = []
        for assessor in self._assessors:
            task = OpenICLEvalTask(assessor, self.options.dump_eval_details)
            owner = assessor.job.owner
            try:
                with user_code(f"Scoring {task.abbr}", RunError):
                    results.append(self._score(task, folder))
                report = str(results[-1].counts)
            except RunError as error:  # the other datasets still get their scores
                discard_result(folder, owner, task.abbr)
                self.errors.append(report := str(error))
            write_text(folder.file("logs/eval", owner, task.abbr, ".out"), report + "\n")
        return results

    def _score(self, task: OpenICLEvalTask, folder: RunFolder) -> Result:
        owner = task.job.owner
        with replacing(folder.file("grades", owner, task.abbr, ".jsonl")) as marks:
            result = task.run(marks)
        result = structs.replace(result, metrics=[*result.metrics, *self._further_metrics(task, result)])
        write_result(folder, result)
        path = folder.file("results", owner, task.abbr, ".json")
        if not result.complete:  # scripts read this file, and must not find a provisional score in it
            path.unlink(missing_ok=True)
            return result
        content = {metric.name: metric.value for metric in result.metrics}
        other = task.assessor.batch.other if task.assessor.batch else {}
        write_json(path, {**content, **other, **({"details": task.details} if task.details is not None else {})})
        return result

    def _further_metrics(self, task: OpenICLEvalTask, result: Result) -> Iterator[Metric]:
        counts, job = result.counts, task.job
        if self.options.dump_extract_rate and (graded := counts.samples - counts.failed):
            yield Metric("extract_rate", 100 * (1 - (counts.truncated + counts.rejected + counts.unparsed) / graded))
        if cfg := job.dataset.eval_cfg.get("model_postprocessor"):
            grading = replace(job.dataset.grading, extract=TEXT_POSTPROCESSORS.bind(cfg), second_opinion=None)
            second = OpenICLEvalTask(Assessor(job, None, grading, self.plan.runner.grade, self._pool))
            for metric in second.run(io.BytesIO()).metrics:
                yield structs.replace(metric, name=f"model_postprocess_{metric.name}")
