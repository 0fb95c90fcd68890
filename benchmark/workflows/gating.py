"""What --against, --margin, --min-score and a second prompt add to an accuracy run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from ..config.load import Config
from ..config.options import Options
from ..core.decision import EXIT_STATUS
from ..core.errors import ConfigError
from ..core.redaction import log
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..summarizers.comparison import Comparison
from ..summarizers.gate_text import Gate
from ..summarizers.min_score import min_score_gate
from ..summarizers.model_run import ModelRun
from ..summarizers.pairing import pair_up
from ..summarizers.summary import Summary
from ..tasks.grader import Grader, SampleGrader
from ..tasks.identity import units
from ..tasks.job import Job
from ..tasks.longest_first import Lengths
from .compare import write_comparison_files
from .contests import Entrant, Reference, contests_of
from .early_stopping import EarlyStopping
from .plan import Plan
from .selection import planned_groups, select
from .stored_runs import as_sides, reading_scores


class Gating:
    def __init__(self, config: Config, options: Options, manifest: Manifest, against: RunFolder | None) -> None:
        self.options, self.manifest = options, manifest
        self.contests = contests_of(config, options, against)
        self.exit_status = 0
        self._references = [(a, b) for a, b in self.contests if isinstance(a, Reference)]

    @property
    def between_models(self) -> bool:
        return any(isinstance(a, Entrant) and a.model != b.model for a, b in self.contests)

    def select_known(self, plan: Plan) -> None:
        """Only the questions that the reference has are asked."""
        known: dict[str, Counter[str]] = defaultdict(Counter)
        for reference, _ in self._references:
            for name, result in reference.run.results.items():
                questions = reference.questions.get(dataset := result.answers or name, {})
                known[dataset] |= Counter({key: each.samples // result.repeats for key, each in questions.items()})
        self.manifest.selection = select(plan, self.options.seed or 0, known)
        first = self._references[0][0].run
        self.manifest.at_random = all(_is_fair(first, job) for job in plan.jobs if known[job.abbr].total() < job.size)
        for name in dict.fromkeys(part.benchmark for part in self.manifest.selection.values()):
            if not any(part.asked for part in self.manifest.selection.values() if part.benchmark == name):
                raise ConfigError(
                    f"The reference, {first.folder.root}, has no score on any question of `{name}`. "
                    "Run it on the same data, split and order of options, or leave that dataset out."
                )

    def lengths(self, plan: Plan) -> Lengths:
        found = {}
        for reference, entrant in self._references:
            for job in (job for job in plan.jobs if job.owner == entrant.model):
                questions = reference.questions.get(job.abbr, {})
                for unit in units(job.dataset, job.ids):
                    if (earlier := questions.get(unit.key)) and earlier.measured:
                        found.update({(job, id): earlier.tokens / earlier.measured for id in unit.ids})
        return found

    def early_stopping(self, plan: Plan, graders: Mapping[Job, Grader]) -> EarlyStopping | None:
        """--min-score has no test for a run that may stop anywhere."""
        margin = self.options.margin
        if margin is None or self.options.min_score is not None or self.manifest.runs_to_end:
            return None
        by_sample = {job: grader for job, grader in graders.items() if isinstance(grader, SampleGrader)}
        if len(by_sample) < len(graders):
            log.info("An evaluator scores only whole datasets, so this run cannot stop early.")
            return None
        groups = planned_groups(plan.config.summarizer)
        return EarlyStopping(plan, by_sample, self.contests, groups, margin, self.options.seed or 0)

    def conclude(self, summary: Summary, runs: Sequence[ModelRun]) -> list[str]:
        """Adds the comparison and the gate to the summary, and returns them as text."""
        texts, gate = self._compare(summary, runs) if self.contests else ([], None)
        if self.options.min_score is not None:
            gate = min_score_gate(summary, self.options.min_score, gate)
        if gate:
            summary.gate, self.exit_status = msgspec.to_builtins(gate), EXIT_STATUS[gate.decision]
            texts.append("\n".join(gate.lines))
        return texts

    def _compare(self, summary: Summary, runs: Sequence[ModelRun]) -> tuple[list[str], Gate | None]:
        margin, scored = self.options.margin, {run.name: run for run in runs}
        try:
            with reading_scores():
                pairs = pair_up([self._sides(a, b, scored) for a, b in self.contests])
            comparison = Comparison(pairs, summary.groups, margin, [])
        except ConfigError as error:  # the run's own scores stand
            summary.notes.append(reason := f"Nothing was compared. {error}")
            self.exit_status = int(bool(self._references))
            if margin is None:
                return [], None
            return [], Gate(decision="inconclusive", conclusion=f"INCONCLUSIVE: {reason}", margin=margin)
        summary.comparisons += msgspec.to_builtins(comparison.gaps)
        page = write_comparison_files(runs[0].folder.root / "summary" / f"compare_{summary.stamp}", comparison)
        texts = [comparison.console_text()]
        summary.notes.append(f"The paired comparison, question by question, is in {page}.")
        if not comparison.gate and self._references:
            texts.append(comparison.conclusion)
            self.exit_status = comparison.exit_status
        return texts, comparison.gate

    def _sides(self, a: Entrant | Reference, b: Entrant, scored: Mapping[str, ModelRun]) -> tuple[ModelRun, ModelRun]:
        if isinstance(a, Entrant):
            return _side(a, scored), _side(b, scored)
        own = _side(b, scored)
        return as_sides(a.run, replace(own, name=f"B: {own.name}", title=f"B: {own.title}"))


def _side(entrant: Entrant, scored: Mapping[str, ModelRun]) -> ModelRun:
    run = scored.get(entrant.model)
    if not run or not run.results:
        raise ConfigError(f"{entrant.model} has no score.")
    if entrant.prompt is None:
        return run
    by_abbr = {result.answers or name: result for name, result in run.results.items()}
    results = {name: by_abbr[abbr] for name, abbr in entrant.datasets.items() if abbr in by_abbr}
    suffix = f", prompt {entrant.prompt}"
    return replace(run, name=run.name + suffix, title=run.title + suffix, results=results)


def _is_fair(reference: ModelRun, job: Job) -> bool:
    """Whether the reference has all of the dataset, or a random sample of it."""
    manifest = reference.manifest
    if selected := manifest.selection.get(job.abbr):
        return manifest.at_random and selected.of == job.size
    results = (result for name, result in reference.results.items() if job.abbr in (name, result.answers))
    return any(result.questions >= job.size for result in results)
