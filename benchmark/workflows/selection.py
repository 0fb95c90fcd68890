"""Narrows a run to some of its questions: a `--sample`, or those that the reference has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..calculators.draws import in_proportion
from ..config.groups import with_benchmark_groups
from ..datasets.entry import DatasetEntry
from ..store.manifest import Selected
from ..summarizers.groups import members
from ..summarizers.model_run import benchmarks, covered
from ..tasks.identity import Unit, units
from .plan import Plan

_Question = tuple[str, Unit]  # and the abbr of its dataset


def select(plan: Plan, seed: int, known: Mapping[str, Counter[str]] | None = None) -> dict[str, Selected]:
    """`known` counts the reference's rows, by dataset and question. Returns the run folder's record of the choice."""
    entries = {job.abbr: job.dataset for job in plan.jobs}
    chosen: dict[str, list[int]] = {abbr: [] for abbr in entries}
    for abbrs in _benchmarks(plan).values():
        size = max(entries[abbr].cfg.get("sample") or 0 for abbr in abbrs)
        questions = _sampling_order([entries[abbr] for abbr in abbrs], seed)
        if known is not None:
            questions = list(_among(questions, known))
        for abbr, unit in questions[: size or None]:
            chosen[abbr] += unit.ids
    return narrow(plan, chosen)


def narrow(plan: Plan, chosen: Mapping[str, Iterable[int]]) -> dict[str, Selected]:
    """Leaves each dataset only its chosen rows. The record has the benchmarks that lost some."""
    for job in (*plan.jobs, *plan.judges.values()):
        job.keep_only(chosen.get(job.dataset.abbr, ()))
    jobs = {job.abbr: job for job in plan.jobs}
    return {
        abbr: Selected(name, len(jobs[abbr].ids), jobs[abbr].size)
        for name, abbrs in _benchmarks(plan).items()
        if any(len(jobs[abbr].ids) < jobs[abbr].size for abbr in abbrs)
        for abbr in abbrs
    }


def _among(questions: Iterable[_Question], known: Mapping[str, Counter[str]]) -> Iterator[_Question]:
    """A row that stands twice in the data is asked only as often as the reference asked it."""
    taken: Counter[tuple[str, str]] = Counter()
    for abbr, unit in questions:
        taken[abbr, unit.key] += 1
        if abbr in known and taken[abbr, unit.key] <= known[abbr][unit.key]:
            yield abbr, unit


def _sampling_order(entries: list[DatasetEntry], seed: int) -> list[_Question]:
    subjects: dict[tuple[str, str | None], list[_Question]] = defaultdict(list)
    for entry in entries:
        for unit in units(entry, range(len(entry.dataset.test))):
            # A row that stands twice counts twice in the full score, so each copy is drawn by itself.
            parts = [unit] if entry.dataset.unit_column else [Unit(unit.key, unit.category, [id]) for id in unit.ids]
            subjects[entry.abbr, unit.category] += [(entry.abbr, part) for part in parts]
    return in_proportion(subjects.values(), lambda question: question[1].key, seed)


def _benchmarks(plan: Plan) -> dict[str, list[str]]:
    """Subjects are one benchmark where a group holds them and one loader reads them, whichever summarizer runs."""
    loaders = {job.abbr: type(job.dataset.dataset) for job in plan.jobs}
    summarizer = with_benchmark_groups(plan.config.summarizer | {"benchmark_groups": True}, plan.config.datasets)
    groups = planned_groups(summarizer)
    of_one_loader = {}
    for name in groups:
        leaves = [leaf for leaf in covered(name, groups) if leaf in loaders]
        if len({loaders[leaf] for leaf in leaves}) == 1:
            of_one_loader[name] = leaves
    return benchmarks(list(loaders), of_one_loader)


def planned_groups(summarizer: Mapping[str, Any]) -> dict[str, list[str]]:
    """The members of each summary group, before there is a summary."""
    groups = summarizer.get("summary_groups") or ()
    return {group["name"]: [abbr for abbr, _ in members(group)] for group in groups}
