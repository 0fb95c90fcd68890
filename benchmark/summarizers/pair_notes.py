"""What a reader must know of two paired runs beside their scores: what is missing, and what else changed."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from .gap_tables import listed
from .model_run import ModelRun
from .pairing import Pair, ScoreDifference


def unfinished(side: ModelRun, other: ModelRun) -> Iterator[str]:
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


def coverage(pair: Pair) -> Iterator[str]:
    if pair.a.folder.root.samefile(pair.b.folder.root) and pair.a.results == pair.b.results:
        yield "A and B are the same run. A work folder stands for its latest run: name an earlier one by its stamp."
    for side, other in ((pair.a, pair.b), (pair.b, pair.a)):
        expected = {*other.results, *other.manifest.left_out}
        if alone := [dataset for dataset in side.results if dataset not in expected]:
            yield f"Left out, because only {side.title} has a score there: {listed(alone)}."
    if unpaired := sum(part.unpaired for part in pair.datasets.values()):
        yield f"Partial: {unpaired:,} questions were asked in only one run, and are left out."
    if merged := sum(part.merged for part in pair.datasets.values()):
        yield f"{merged:,} rows ask an earlier question again, and count as its repeats."
    if pair.stopped_early:
        yield "A run stopped early on its verdict, so the intervals and p-values are anytime-valid, and wider."


def sampling_left_to_server(pair: Pair) -> Iterator[str]:
    if sides := [side.title for side in (pair.a, pair.b) if _sets_no_temperature(side)]:
        yield (
            f"Sampling was left to the server for {' and '.join(sides)}, so answers may differ by chance or by its "
            """defaults. To fix it, add --generation-kwargs '{"temperature": 0}'."""
        )


def _sets_no_temperature(side: ModelRun) -> bool:
    """Likelihoods are not sampled, and a local model has no server."""
    asked = (side.settings(dataset) for dataset, result in side.results.items() if result.mode == "gen")
    return any("endpoint" in settings and "temperature" not in settings for settings in asked)


def beside_the_scores(gaps: Sequence[ScoreDifference]) -> Iterator[str]:
    """What one pair's accuracy hides, and the other kind of mean."""
    benchmarks = [gap for gap in gaps if gap.level == "benchmark"] or [gap for gap in gaps if gap.level == "overall"]
    for gap in benchmarks:
        changes, where = gap.changes, f"{gap.dataset}: " if len(benchmarks) > 1 else ""
        shifts = [
            "truncated {:.1f}% to {:.1f}%".format(*changes.truncated),
            "unparsed {:.1f}% to {:.1f}%".format(*changes.unparsed),
        ]
        if changes.output_tokens:
            shifts.append("mean reply length {:,.0f} to {:,.0f} tokens".format(*changes.output_tokens))
        yield f"{where}{changes.changed_answers:.1f}% of the answers changed. From A to B: {', '.join(shifts)}."
        if gap.mean_of_subjects:
            a, b = gap.mean_of_subjects
            yield (
                f"{where}The test is of the scores pooled over questions, {gap.score_a:.2f} and {gap.score_b:.2f}. "
                f"The means of subjects, where each subject counts alike, are {a:.2f} and {b:.2f}."
            )
