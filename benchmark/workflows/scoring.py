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
from ..core.grades import Metric, Result
from ..datasets.entry import build_extractor
from ..openicl.icl_evaluator import SampleEvaluator
from ..store.folder import RunFolder, replacing, write_json, write_text
from ..store.grades import discard_result, write_result
from ..tasks import OpenICLEvalTask
from ..tasks.dataset_grader import DatasetGrader
from ..tasks.grader import Grader, SampleGrader
from ..tasks.job import Job
from ..tasks.judge import VerdictReader
from ..tasks.reading import AnswerReader
from .plan import Plan


class ScoringStage:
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
        judges = self.plan.judges
        self._graders = [
            self._grader(VerdictReader(judges[job]) if job in judges else AnswerReader(job, job.dataset.grading))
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

    def _grader(self, reader: AnswerReader) -> Grader:
        if reader.grading.evaluator.grades_samples:
            return SampleGrader(reader, self.plan.runner.grade, self._pool)
        return DatasetGrader(reader)

    @property
    def graders(self) -> dict[Job, Grader]:
        return {grader.job: grader for grader in self._graders}

    def overlap_inference(self) -> None:
        for grader in self._graders:
            grader.begin_all()
            grader.job.listeners.append(grader.begin)

    def run(self, folder: RunFolder) -> list[Result]:
        thinkers = {job.owner for job in self.plan.jobs if job.answers.unopened_thoughts}
        for grader in self._graders:
            grader.job.answers.unopened_thoughts = grader.job.owner in thinkers  # any dataset may show it
            grader.begin_all()
        results = []
        for grader in self._graders:
            task = self.plan.eval_task(grader, self.options.dump_eval_details)
            owner = grader.job.owner
            if not grader.job.ids:  # a sample can leave a subject out
                discard_result(folder, owner, task.abbr)
                continue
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
        with replacing(folder.file("grades", owner, task.abbr, ".jsonl")) as score_file:
            result = task.run(score_file)
        result = structs.replace(result, metrics=[*result.metrics, *self._further_metrics(task, result)])
        write_result(folder, result)
        path = folder.file("results", owner, task.abbr, ".json")
        if not result.complete:  # scripts read this file, and must not find a provisional score in it
            path.unlink(missing_ok=True)
            return result
        content = {metric.name: metric.value for metric in result.metrics}
        other = task.grader.other_results
        write_json(path, {**content, **other, **({"details": task.details} if task.details is not None else {})})
        return result

    def _further_metrics(self, task: OpenICLEvalTask, result: Result) -> Iterator[Metric]:
        counts, job = result.counts, task.job
        if self.options.dump_extract_rate and (graded := counts.samples - counts.failed):
            yield Metric("extract_rate", 100 * (1 - (counts.truncated + counts.rejected + counts.unparsed) / graded))
        if cfg := job.dataset.eval_cfg.get("model_postprocessor"):
            grading = replace(job.dataset.grading, extract=build_extractor(cfg), second_opinion=None)
            second = self.plan.eval_task(self._grader(AnswerReader(job, grading)))
            for metric in second.run(io.BytesIO()).metrics:
                yield structs.replace(metric, name=f"model_postprocess_{metric.name}")
