"""Paired differences as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .pairing import Pair, ScoreDifference
from .tables import Grid
from .terminal import console_table, fits

_HEADER = ["dataset", "questions", "A", "B", "B - A", "95% interval", "p", "corrected p", "B better", "B worse"]
_WHERE_ROOM_ALLOWS = ("questions", "p", "corrected p", "B better", "B worse")
MOST_LISTED = 4


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_LISTED]) + (
        f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    )


def unpairable_notes(pairs: Sequence[Pair]) -> list[str]:
    names = listed(list(dict.fromkeys(name for pair in pairs for name in pair.scored_as_a_whole)))
    fix = "Let its `score` return `details`, with `correct` for each question."
    return [f"Not paired, because the evaluator scores only the whole dataset: {names}. {fix}"] if names else []


def p_text(p: float) -> str:
    return f"{p:.2g}" if p > 1e-300 else "<1e-300"


def interval_text(gap: ScoreDifference) -> str:
    return "{:+.2f} to {:+.2f}".format(*gap.ci95)


def gap_grid(gaps: Sequence[ScoreDifference]) -> Grid:
    rows = [
        [
            gap.dataset,
            str(gap.questions),
            f"{gap.score_a:.2f}",
            f"{gap.score_b:.2f}",
            f"{gap.difference:+.2f}",
            interval_text(gap),
            p_text(gap.p),
            p_text(gap.p_corrected),
            str(gap.b_better),
            str(gap.b_worse),
            gap.verdict,
        ]
        for gap in gaps
    ]
    return [[*_HEADER, "verdict"], *rows]


def gap_table(grid: Grid) -> str:
    """For the console. What a narrow one leaves out is in the report and the JSON."""
    if not fits(grid):
        grid = [
            [cell for name, cell in zip(grid[0], row, strict=True) if name not in _WHERE_ROOM_ALLOWS] for row in grid
        ]
    return console_table(grid)


def pairwise_text(gaps: Sequence[ScoreDifference], titles: Mapping[str, str]) -> str:
    """The models of one run, each against each. Of the subjects, only those that differ are shown."""
    shown = [gap for gap in gaps if gap.level != "subject" or gap.significant]
    sides = [["model A", "model B"], *([titles[gap.a], titles[gap.b]] for gap in shown)]
    text = gap_table([[*names, *row] for names, row in zip(sides, gap_grid(shown), strict=True)])
    if hidden := len(gaps) - len(shown):
        text += f"\n{hidden:,} subject rows with no detectable difference are in the report and the JSON."
    return f"Paired question by question, with scores pooled over questions:\n{text}"
