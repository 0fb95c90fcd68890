"""Two loads side by side, as text, Markdown and a page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from ...summarizers.report.shell import write_page
from ...summarizers.tables import Grid
from ..compute.contrast import FigureDifference

_CAVEAT = "The intervals cover the noise within each run, not a drift of the server or the network between runs."


class LoadPair(Struct):
    a: str
    b: str
    differences: list[FigureDifference]
    verdicts: list[str]
    settings: dict[str, tuple[Any, Any]]  # those that differ
    notes: list[str]
    b_failed: bool  # in every request
    client_limited: bool  # in either load

    @property
    def title(self) -> str:
        return self.a if self.a == self.b else f"A: {self.a}; B: {self.b}"

    def grids(self) -> list[Grid]:
        figures = [["metric", "A", "B", "change", "95% interval", "B is"]]
        for each, verdict in zip(self.differences, self.verdicts, strict=True):
            unit = " points" if each.unit == "%" else "%"
            interval = "{:+.1f} to {:+.1f}".format(*each.ci95) if each.ci95 else "-"
            values = (f"{value:.2f} {each.unit}" for value in (each.a, each.b))
            figures.append([each.metric, *values, f"{each.change:+.1f}{unit}", interval, verdict])
        shown = ([name, *("unset" if v is None else str(v) for v in pair)] for name, pair in self.settings.items())
        return [figures, *([[["setting that differs", "A", "B"], *shown]] if self.settings else [])]


def as_document(pairs: Sequence[LoadPair], closing: Sequence[str], table: Callable[[Grid], str]) -> str:
    """Titles and notes hold users' and servers' words, so they too go through `table`, which escapes them."""
    blocks: list[str] = []
    for pair in pairs:
        figures, *settings = pair.grids()
        figures[0][0] = pair.title
        blocks += map(
            table, [figures, *settings, *([[["note"], *([note] for note in pair.notes)]] if pair.notes else [])]
        )
    return "\n\n".join([*map(str.rstrip, blocks), *closing, _CAVEAT])


def write_comparison_page(
    path: Path, sides: Sequence[str], pairs: Sequence[LoadPair], closing: Sequence[str], result: dict[str, Any]
) -> None:
    """`sides` say which runs A and B are. `result` is the comparison's JSON."""
    shown = [{"title": pair.title, "grids": pair.grids(), "pair": pair} for pair in pairs]
    data = result | {"sides": sides, "pairs": shown, "closing": closing, "caveat": _CAVEAT}
    tables = ([[name, a, b, change] for name, a, b, change, *_ in pair.grids()[0]] for pair in pairs)
    script = Path(__file__).with_name("comparison.js")
    write_page(path, "Two load tests compared", data, [script], plain=[*sides, *closing, *tables])
