"""What the comparison of two runs has to say, and its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from ..core.decision import EXIT_STATUS
from ..core.errors import ConfigError
from .gap_tables import gap_grid, gap_table, interval_text, listed, p_text, unpairable_notes
from .gate import FIRST_QUESTIONS, hold_trials
from .gate_text import Gate, margin_gate
from .model_run import Groups
from .pair_notes import beside_the_scores, coverage, sampling_left_to_server, unfinished
from .pairing import Pair, ScoreDifference, judged
from .setting_changes import differing_settings, settings_grid
from .slices import Slice, slices
from .summary import FORMAT
from .tables import as_markdown, markdown_text
from .terminal import console_table

_INCOMPLETE = "INCOMPLETE: the figures cover only what both runs have scored."


@dataclass
class Comparison:
    pairs: Sequence[Pair]
    groups: Groups
    margin: float | None  # with one, the comparison is a gate
    left_out: Sequence[str]  # models that only one run has

    def __post_init__(self) -> None:
        parts = [(pair, part) for pair in self.pairs for part in slices(pair.datasets, self.groups)]
        self.gaps = judged([pair.gap_on(part) for pair, part in parts])
        if not self.gaps:
            raise ConfigError(" ".join(["No question has a score in both runs.", *self.notes]))
        self.gate = None if self.margin is None else self._gate([part for _, part in parts], self.margin)

    def _gate(self, parts: Sequence[Slice], margin: float) -> Gate:
        stopped_early = any(pair.stopped_early for pair in self.pairs)
        trials = hold_trials(parts, margin, anytime=stopped_early)
        for gap, trial in zip(self.gaps, trials, strict=True):
            gap.decision = trial.decision
        doubts = [*([_INCOMPLETE] if self.unfinished else []), *unpairable_notes(self.pairs)]
        stops = (side.manifest.early_stop for pair in self.pairs for side in (pair.a, pair.b))
        if any(stop and not stop.covered for stop in stops):
            doubts.append(f"A run stopped before each category had had {FIRST_QUESTIONS} questions. Finish it first.")
        gate = margin_gate(trials, margin, doubts, stopped_early)
        if gate.decision == "pass":
            gate.conclusion += self._not_compared
            latest = (
                each for pair in self.pairs for side in (pair.a, pair.b) for each in side.manifest.invocations[-1:]
            )
            if any(invocation.options.get("num_prompts") for invocation in latest):
                gate.conclusion += (
                    " That holds only for the first rows, which --num-prompts takes. --sample draws from all."
                )
        return gate

    @cached_property
    def unfinished(self) -> list[str]:
        return [line for pair in self.pairs for line in (*unfinished(pair.a, pair.b), *unfinished(pair.b, pair.a))]

    @property
    def _regressions(self) -> list[str]:
        """Subjects do not count: two good models differ on some, and the benchmark's row weighs them all."""
        worse = (gap for gap in self.gaps if gap.level != "subject" and gap.significant and gap.difference < 0)
        return list(dict.fromkeys(gap.dataset for gap in worse))

    @property
    def exit_status(self) -> int:
        if self.unfinished:
            return 1
        return EXIT_STATUS[self.gate.decision] if self.gate else int(bool(self._regressions))

    @property
    def conclusion(self) -> str:
        if self.gate:
            return self.gate.conclusion
        if self._regressions:
            return f"FAIL: B is significantly worse ({listed(self._regressions)})."
        if self.unfinished:
            return _INCOMPLETE
        return (
            f"B is not significantly worse, overall or on any benchmark that was paired.{self._not_compared} "
            "That does not show that it is as good: for a gate, add --margin."
        )

    @property
    def _not_compared(self) -> str:
        skipped = [*self.left_out, *(name for p in self.pairs for name in p.a.results if _skipped(p, name))]
        return f" Not compared: {listed(list(dict.fromkeys(skipped)))}." if skipped else ""

    @property
    def notes(self) -> list[str]:
        alone = [f"Only one run has the model {model}, so it is left out." for model in self.left_out]
        others = (note for pair in self.pairs for note in (*coverage(pair), *sampling_left_to_server(pair)))
        return [*self.unfinished, *alone, *unpairable_notes(self.pairs), *dict.fromkeys(others)]

    def gaps_of(self, pair: Pair) -> list[ScoreDifference]:
        return [gap for gap in self.gaps if (gap.a, gap.b) == (pair.a.name, pair.b.name)]

    def findings(self, pair: Pair) -> Iterator[str]:
        gaps = self.gaps_of(pair)
        for gap in (gap for gap in gaps if gap.level == "overall"):
            yield (
                f"Over {gap.questions:,} questions, pooled: {gap.verdict}. A has {gap.score_a:.2f} and B "
                f"{gap.score_b:.2f}, so B - A is {gap.difference:+.2f} ({interval_text(gap)}), "
                f"{'corrected p' if len(self.pairs) > 1 else 'p'} = {p_text(gap.p_corrected)}."
            )
        yield from beside_the_scores(gaps)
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
            "passed": not self.exit_status,
            "decision": self.gate and self.gate.decision,
            "conclusion": self.conclusion,
            "gate": msgspec.to_builtins(self.gate),
            "comparisons": msgspec.to_builtins(self.gaps),
            "pairs": pairs,
            "notes": self.notes,
        }

    @property
    def closing_lines(self) -> list[str]:
        return self.gate.lines if self.gate else [self.conclusion]

    def console_text(self) -> str:
        """All but the closing lines."""
        blocks = []
        for pair in self.pairs:
            settings = settings_grid(pair)
            blocks += [
                "\n".join(f"{side.title} in {side.folder.root}" for side in (pair.a, pair.b)),
                gap_table(gap_grid(self.gaps_of(pair))),
                f"Settings that differ:\n{console_table(settings)}" if settings else "No recorded setting differs.",
                "\n".join(self.findings(pair)),
            ]
        return "\n\n".join([*blocks, "\n".join(self.notes)]).rstrip()

    def markdown(self) -> str:
        reasons = self.gate.reasons if self.gate else []
        blocks = [
            "# Comparison of two runs",
            f"**{markdown_text(self.conclusion)}**",
            *map(markdown_text, [*reasons, *self.notes]),
        ]
        for pair in self.pairs:
            flips = [
                [name, " ".join(map(str, part.better)), " ".join(map(str, part.worse))]
                for name, part in pair.datasets.items()
                if part.better or part.worse
            ]
            settings = settings_grid(pair)
            blocks += [
                markdown_text(f"## {pair.a.title} against {pair.b.title}"),
                markdown_text(f"A is {pair.a.folder.root}, and B is {pair.b.folder.root}."),
                *map(markdown_text, self.findings(pair)),
                as_markdown(gap_grid(self.gaps_of(pair))),
                "### Settings that differ",
                as_markdown(settings) if settings else "None that the runs recorded.",
                "### Questions that flipped, by id",
                as_markdown([["dataset", "B better", "B worse"], *flips]) if flips else "None.",
            ]
        return "\n\n".join(block.rstrip() for block in blocks) + "\n"


def _skipped(pair: Pair, dataset: str) -> bool:
    """A subject that B's sample happened to leave out is covered by the sample."""
    return dataset not in pair.datasets and dataset not in pair.b.manifest.left_out
