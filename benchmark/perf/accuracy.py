"""The accuracy of a load's own answers, where its datasets have references."""

from __future__ import annotations

from collections.abc import Sequence

from ..core.errors import BenchError
from ..core.redaction import log
from ..runners import LocalRunner
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..tasks.job import Job
from ..workflows.invocations import record_job, record_settings
from ..workflows.plan import Plan
from ..workflows.scoring import ScoringStage
from .plan import Target
from .store import Accuracy


def open_answers(target: Target, folder: RunFolder, manifest: Manifest) -> list[Job]:
    """The jobs whose answers are to be kept, as an accuracy run keeps them."""
    jobs = [job for job in target.jobs if _has_references(job)]
    key = record_settings(manifest, target.model)
    for job in jobs:
        job.open(folder)
        job.settings = key
        record_job(manifest, job)
    return jobs


def _has_references(job: Job) -> bool:
    entry = job.dataset
    if entry.dataset.unscorable or entry.cfg.get("judge_infer_cfg"):
        return False
    return bool(entry.eval_cfg.get("evaluator")) and entry.gold(entry.dataset.test[0]) not in (None, "")


def score(target: Target, jobs: Sequence[Job], folder: RunFolder, runner: LocalRunner) -> list[Accuracy]:
    """It runs after the load, so grading takes no time from it. A fault here costs only the score."""
    answered = [job for job in jobs if job.answers.stored]
    scoring = ScoringStage(Plan(target.config, [target.model], answered, {}, [], runner), target.options)
    try:
        with scoring.ready():
            results = scoring.run(folder)
    except BenchError as error:
        results, scoring.errors = [], [str(error)]
    for problem in scoring.errors:
        log.warning("The answers are stored, but were not scored. %s", problem)
    scores = []
    for result in results:
        samples, failed = result.counts.samples, result.counts.failed
        for metric in result.metrics[:1] if result.counts.rejected < samples - failed else ():
            scores.append(Accuracy(result.dataset, metric.name, metric.value, samples - failed, samples))
    return _pooled(target.name, scores) if len(scores) > 1 else scores


def _pooled(name: str, scores: list[Accuracy]) -> list[Accuracy]:
    """The subjects of a benchmark are one load, and get one score, weighted by their answers."""
    if len({each.metric for each in scores}) > 1:
        return scores
    answered, samples = sum(each.answered for each in scores), sum(each.samples for each in scores)
    value = sum(each.value * each.answered for each in scores) / answered
    return [Accuracy(name, scores[0].metric, value, answered, samples)]
