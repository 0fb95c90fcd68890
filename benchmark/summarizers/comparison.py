"""What the comparison of two runs has to say, and its text."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from ..core.errors import ConfigError
from .gap_tables import MOST_LISTED, gap_grid, gap_table, interval_text, listed, p_text, unpairable_notes
from .model_run import Groups, ModelRun
from .pairing import Pair, ScoreDifference, judged
from .summary import FORMAT
from .tables import Grid, as_markdown
from .terminal import console_table


@dataclass
class Comparison:
    pairs: Sequence[Pair]
    groups: Groups
    margin: float
    left_out: Sequence[str]  # models that only one run has

    def __post_init__(self) -> None:
        self.gaps = judged([gap for pair in self.pairs for gap in pair.gaps(self.groups)])
        if not self.gaps:
            raise ConfigError(" ".join(["No question has a score in both runs.", *self.notes]))

    @property
    def regressions(self) -> list[ScoreDifference]:
        """Subjects do not count: two good models differ on some, and the benchmark's row weighs them all."""
        return [gap for gap in self.gaps if gap.level != "subject" and gap.is_worse_by(self.margin)]

    @cached_property
    def unfinished(self) -> list[str]:
        return [line for pair in self.pairs for line in (*_unfinished(pair.a, pair.b), *_unfinished(pair.b, pair.a))]

    @property
    def passed(self) -> bool:
        return not self.regressions and not self.unfinished

    @property
    def conclusion(self) -> str:
        worse = "significantly worse" + (f" by more than {self.margin:g} points" if self.margin else "")
        if self.regressions:
            where = listed(list(dict.fromkeys(gap.dataset for gap in self.regressions)))
            return f"FAIL: B is {worse} ({where})."
        if self.unfinished:
            return "INCOMPLETE: the figures cover only what both runs have scored."
        passed = f"PASS: B is not {worse}, overall or on any benchmark"
        skipped = [*self.left_out, *(name for p in self.pairs for name in p.a.results if name not in p.datasets)]
        if skipped:
            return f"{passed} that was paired. Not compared: {listed(list(dict.fromkeys(skipped)))}."
        return f"{passed}."

    @property
    def notes(self) -> list[str]:
        alone = [f"Only one run has the model {model}, so it is left out." for model in self.left_out]
        coverage = dict.fromkeys(note for pair in self.pairs for note in _coverage(pair))
        return [*self.unfinished, *alone, *unpairable_notes(self.pairs), *coverage]

    def gaps_of(self, pair: Pair) -> list[ScoreDifference]:
        return [gap for gap in self.gaps if gap.a == pair.a.name]

    def findings(self, pair: Pair) -> Iterator[str]:
        gaps = self.gaps_of(pair)
        for gap in (gap for gap in gaps if gap.level == "overall"):
            yield (
                f"Over {gap.questions:,} questions: {gap.verdict}. B - A is {gap.difference:+.2f} "
                f"({interval_text(gap)}), {'corrected ' * (len(self.pairs) > 1)}p = {p_text(gap.p_corrected)}."
            )
        for word, sign in (("worse", -1), ("better", 1)):
            subjects = [g.dataset for g in gaps if g.level == "subject" and g.significant and g.difference * sign > 0]
            if subjects:
                yield f"Subjects on which B is significantly {word}: {listed(subjects)}."

    def as_json(self) -> dict[str, Any]:
        pairs = [
            {
                "a": pair.a.name,
                "b": pair.b.name,
                "findings": list(self.findings(pair)),
                "settings": differing_settings(pair),
                "flipped": {name: {"b_better": of.better, "b_worse": of.worse} for name, of in pair.datasets.items()},
            }
            for pair in self.pairs
        ]
        return {
            "format": FORMAT,
            "run_a": str(self.pairs[0].a.folder.root),
            "run_b": str(self.pairs[0].b.folder.root),
            "margin": self.margin,
            "complete": not self.unfinished,
            "passed": self.passed,
            "conclusion": self.conclusion,
            "comparisons": msgspec.to_builtins(self.gaps),
            "pairs": pairs,
            "notes": self.notes,
        }

    def console_text(self) -> str:
        blocks = []
        for pair in self.pairs:
            settings = _settings_grid(pair)
            blocks += [
                "\n".join(f"{side.title} in {side.folder.root}" for side in (pair.a, pair.b)),
                gap_table(gap_grid(self.gaps_of(pair))),
                f"Settings that differ:\n{console_table(settings)}" if settings else "No recorded setting differs.",
                "\n".join(self.findings(pair)),
            ]
        return "\n\n".join([*blocks, "\n".join([*self.notes, self.conclusion])])

    def markdown(self) -> str:
        blocks = ["# Comparison of two runs", f"**{_plain(self.conclusion)}**", *map(_plain, self.notes)]
        for pair in self.pairs:
            flips = [
                [name, " ".join(map(str, part.better)), " ".join(map(str, part.worse))]
                for name, part in pair.datasets.items()
                if part.better or part.worse
            ]
            settings = _settings_grid(pair)
            blocks += [
                _plain(f"## {pair.a.title} against {pair.b.title}"),
                _plain(f"A is {pair.a.folder.root}, and B is {pair.b.folder.root}."),
                *map(_plain, self.findings(pair)),
                as_markdown(gap_grid(self.gaps_of(pair))),
                "### Settings that differ",
                as_markdown(settings) if settings else "None that the runs recorded.",
                "### Questions that flipped, by id",
                as_markdown([["dataset", "B better", "B worse"], *flips]) if flips else "None.",
            ]
        return "\n\n".join(block.rstrip() for block in blocks) + "\n"


def _plain(text: str) -> str:
    """Escaped as in a Markdown table's cell."""
    return as_markdown([[text]]).partition("\n")[0][2:-2]


def differing_settings(pair: Pair) -> list[dict[str, Any]]:
    changes: dict[str, list[tuple[Any, Any, str]]] = defaultdict(list)
    for dataset in pair.datasets:
        a, b = (side.settings(dataset) | _software(side) for side in (pair.a, pair.b))
        for name in a | b:
            if a.get(name) != b.get(name):
                changes[name].append((a.get(name), b.get(name), dataset))
    rows: list[dict[str, Any]] = []
    for name, found in changes.items():
        alike: dict[str, dict[str, Any]] = {}
        for a_value, b_value, dataset in found:
            row = {"setting": name, "a": a_value, "b": b_value, "datasets": []}
            alike.setdefault(repr((a_value, b_value)), row)["datasets"].append(dataset)
        rows += alike.values()
    return rows


def _software(side: ModelRun) -> dict[str, Any]:
    invocations = side.manifest.invocations
    return {"ais_bench": invocations[-1].versions.get("ais_bench")} if invocations else {}


def _settings_grid(pair: Pair) -> Grid:
    """Hashes differ for each dataset, so a setting with many values gets one row."""
    by_name = defaultdict(list)
    for row in differing_settings(pair):
        by_name[row["setting"]].append(row)
    grid = []
    for name, rows in by_name.items():
        if len(rows) > MOST_LISTED:
            rows = [{"a": "various", "b": "various", "datasets": [each for row in rows for each in row["datasets"]]}]
        for row in rows:
            where = "all" if len(row["datasets"]) == len(pair.datasets) else listed(row["datasets"])
            grid.append([name, *("unset" if row[side] is None else str(row[side]) for side in "ab"), where])
    return grid and [["setting", "A", "B", "datasets"], *grid]


def _unfinished(side: ModelRun, other: ModelRun) -> Iterator[str]:
    """Where `side` lacks a final score on a dataset that `other` has."""
    model = next(iter(side.results.values())).model
    lacking = [
        dataset
        for dataset in other.results
        if (not result.complete if (result := side.results.get(dataset)) else side.manifest.pair(model, dataset))
        and dataset not in side.manifest.left_out
    ]
    if lacking:
        command = shlex.join(["ais_bench", "--reuse", str(side.folder.root)])
        yield f"{side.title} has no final score on {listed(lacking)}. To finish: {command}"


def _coverage(pair: Pair) -> Iterator[str]:
    if pair.a.folder.root.samefile(pair.b.folder.root):
        yield "A and B are the same run. A work folder stands for its latest run: name an earlier one by its stamp."
    for side, other in ((pair.a, pair.b), (pair.b, pair.a)):
        if alone := [dataset for dataset in side.results if dataset not in other.results]:
            yield f"Left out, because only {side.title} has a score there: {listed(alone)}."
    if unpaired := sum(part.unpaired for part in pair.datasets.values()):
        yield f"Partial: {unpaired:,} questions were asked in only one run, and are left out."
    if merged := sum(part.merged for part in pair.datasets.values()):
        yield f"{merged:,} rows ask an earlier question again, and count as its repeats."
