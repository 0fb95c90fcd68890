"""Writes a summary in all its forms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

import msgspec

from ..core.errors import ConfigError
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..summarizers.model_run import ModelRun
from ..summarizers.report.pages import write_report
from ..summarizers.summary import Summary
from ..summarizers.tables import console_text, write_tables
from ..summarizers.verdict import Recipe, named_in
from .recipes import model_names

if TYPE_CHECKING:
    from .gating import Gating


def publish(
    folder: RunFolder, manifest: Manifest, summary: Summary, recipe: Recipe | None = None, gating: Gating | None = None
) -> str:
    """Returns the text for the console."""
    runs = [
        ModelRun(model, title, folder, manifest, {result.dataset: result for result in summary.run_results(model)})
        for model, title in summary.titles.items()
    ]
    each_against_each = len(runs) > 1 and not (gating and gating.between_models)
    paired = _compare_models(summary, runs, recipe) if each_against_each else []
    paired += gating.conclude(summary, runs) if gating else []
    write_tables(folder, summary)
    own = [gap for gap in summary.comparisons if gap["a"] in summary.titles]  # the others have a page of their own
    write_report(page := folder.summary(summary.stamp, ".html"), replace(summary, comparisons=own), runs)
    files = f"Summary: {folder.summary(summary.stamp, '.csv')}\nReport: {page}"
    return "\n\n".join([console_text(summary), *paired, files])


def _compare_models(summary: Summary, runs: Sequence[ModelRun], recipe: Recipe | None) -> list[str]:
    """Adds the pairwise table and a recipe's ranking to the summary, and returns them as text."""
    from ..summarizers.gap_tables import pairwise_text, unpairable_notes
    from ..summarizers.pair_notes import beside_the_scores, sampling_left_to_server
    from ..summarizers.pairing import judged, pair_up
    from ..summarizers.ranking import rank, ranking_lines

    try:
        pairs = pair_up(list(combinations(runs, 2)))
    except (ConfigError, OSError, msgspec.MsgspecError) as error:  # --mode viz takes the folder as it finds it
        summary.notes.append(f"The models are not compared. {error}")
        return []
    summary.notes += unpairable_notes(pairs)
    gaps = judged([gap for pair in pairs for gap in pair.gaps(summary.groups)])
    summary.comparisons = msgspec.to_builtins(gaps)
    texts = [pairwise_text(gaps, summary.titles)] if gaps else []
    if gaps and len(pairs) == 1:
        texts.append("\n".join([*beside_the_scores(gaps), *sampling_left_to_server(pairs[0])]))
    if recipe and (expected := recipe.expected_ranking):
        names = {side.name: named_in(model_names(summary, side.manifest, side.name), expected) for side in runs}
        known_as = {model: name for model, name in names.items() if name}
        summary.ranking = rank(summary, pairs, recipe.ranked_on, expected, known_as)
    if summary.ranking:
        texts.append("\n".join(ranking_lines(summary.ranking, summary.titles)))
    return texts
