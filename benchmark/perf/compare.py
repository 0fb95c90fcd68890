"""`--compare` on two load tests."""

from __future__ import annotations

from functools import partial
from typing import Any

import msgspec

from ..config.options import Options
from ..core.decision import CHECK_ADVICE, EXIT_STATUS, Decision, overall
from ..core.errors import ConfigError
from ..store.comparisons import comparison_stem
from ..store.folder import RunFolder, write_json, write_text
from ..store.manifest import Manifest
from ..summarizers.tables import as_markdown, as_text
from ..workflows.command import CommandResult
from .compute.contrast import FEWEST_FOR_P99, differences
from .compute.serving import Figures
from .reporter import measure
from .show.comparison import LoadPair, as_document, write_comparison_page
from .show.notes import client_limit
from .store import Load, read_requests, saved_loads

_SETTINGS = ("address", "concurrency", "pacing", "rate", "prompts", "workers")


def compare_perf(folder_a: RunFolder, folder_b: RunFolder, options: Options) -> CommandResult:
    """`options.margin` is in percent of A's value."""
    if options.margin is not None and folder_a.root.samefile(folder_b.root):
        raise ConfigError("A and B are the same run, which would pass any gate. Name two runs.")
    of_a, of_b = saved_loads(folder_a), saved_loads(folder_b)
    if not (matched := _match(of_a, of_b)):
        held = [", ".join(map(_title, loads)) or "none" for loads in (of_a, of_b)]
        raise ConfigError(
            f"Loads are paired by model and name, and the runs share none: A has {held[0]}; B has {held[1]}."
        )
    pairs = [_pair((folder_a, a), (folder_b, b), options.margin or 0) for a, b in matched]
    worse = sum(pair.verdicts.count("worse") for pair in pairs)
    doubts = ["A load ended early"] if any(load.stopped for loads in matched for load in loads) else []
    if any(Manifest.read(folder).unsent for folder in (folder_a, folder_b)):
        doubts.append("A load could not be sent")
    if any(pair.b_failed for pair in pairs):
        doubts.append("Every request of a load in B failed")
    decision: Decision | None = None
    closing = [f"B is significantly worse in {worse or 'none'} of the figures."]
    status = int(bool(worse or doubts))
    if options.margin is not None:
        decision, closing = _gate(pairs, options.margin, bool(doubts))
        status = 1 if doubts else EXIT_STATUS[decision]
    closing += [f"{doubt}, so the comparison does not pass." for doubt in doubts]
    if untested := sum(not any(each.ci95 for each in pair.differences) for pair in pairs):
        closing.append(f"Loads with too few requests for any test: {untested}. Send more.")
    if left_out := len(of_a) + len(of_b) - 2 * len(matched):
        closing.append(f"Loads that are left out, having no partner in the other run: {left_out}.")
    stem = comparison_stem(options.work_dir)
    data = {"format": 1, "mode": "perf", "a": str(folder_a.root), "b": str(folder_b.root), "margin": options.margin}
    data = msgspec.to_builtins(
        data | {"passed": not status, "decision": decision, "conclusion": closing[0], "loads": pairs}
    )
    write_json(stem.with_suffix(".json"), data)
    write_text(stem.with_suffix(".md"), as_document(pairs, closing, as_markdown) + "\n")
    sides = [_described("A", folder_a, of_a), _described("B", folder_b, of_b)]
    write_comparison_page(page := stem.with_suffix(".html"), sides, pairs, closing, data)
    text = f"{as_document(pairs, closing, partial(as_text, style='github'))}\n\nReport: {page} (and .md, .json)"
    return CommandResult(text, data | {"report": str(page)}, exit_status=status)


def _gate(pairs: list[LoadPair], margin: float, in_doubt: bool) -> tuple[Decision, list[str]]:
    """Every figure must pass. Returns the closing lines too."""
    figures = [each for pair in pairs for each in pair.differences]
    decided = [(each, each.decision(margin, len(figures))) for each in figures]
    decision = overall([*(own for _, own in decided), "inconclusive" if in_doubt or not figures else "pass"])
    deciding = [each for each, own in decided if own == decision]
    names = ", ".join(dict.fromkeys(each.metric for each in deciding))
    if decision == "pass" and any(pair.client_limited for pair in pairs):
        return "inconclusive", ["INCONCLUSIVE: the client was the limit, which can hide a slower server."]
    if decision == "pass":
        thin = any(each.may_miss_the_tail for each in figures)
        but = f" but P99, which needs {FEWEST_FOR_P99} requests" if thin else ""
        return decision, [f"PASS: B is shown to be no more than {margin:g}% worse in every figure{but}."]
    if decision == "fail":
        return decision, [f"FAIL: B is significantly worse by more than {margin:g}% in {names}.", CHECK_ADVICE]
    lines = [f"INCONCLUSIVE: B is shown neither to be within {margin:g}% of A, nor to be worse by more."]
    for each in (each for each in deciding if each.ci95):
        times = each.times_the_requests(margin, len(figures))
        advice = f"about {times} times the requests would settle it" if times else "it is too near the margin to settle"
        lines.append(f"{each.metric}: {advice}.")
    return decision, list(dict.fromkeys(lines))


def _title(load: Load) -> str:
    return f"{load.model} on {load.name}"


def _described(letter: str, folder: RunFolder, loads: list[Load]) -> str:
    served = dict.fromkeys(f"{load.settings.get('model') or load.model} at {load.address}" for load in loads)
    return f"{letter} is {folder.root}: {', '.join(served)}."


def _match(of_a: list[Load], of_b: list[Load]) -> list[tuple[Load, Load]]:
    """Names need not agree where each run has only one to choose from."""
    if len(of_a) == len(of_b) == 1:
        return [(of_a[0], of_b[0])]
    one_model_each = len({load.model for load in of_a}) == len({load.model for load in of_b}) == 1
    return [(a, b) for a in of_a for b in of_b if a.name == b.name and (a.model == b.model or one_model_each)]


def _pair(side_a: tuple[RunFolder, Load], side_b: tuple[RunFolder, Load], margin: float) -> LoadPair:
    figures, settings, notes, limits = [], [], [], []
    for letter, (folder, load) in zip("AB", (side_a, side_b), strict=True):
        if not len(requests := read_requests(folder, load)):
            raise ConfigError(f"{_title(load)} in {folder.root} has no finished request. Run it again.")
        measured, problem = measure(load, requests)
        figures.append(measured)
        settings.append(_settings(load, measured))
        limits.append(client_limit(load, measured))
        notes += [f"{letter}: {note}" for note in (load.stopped, problem, limits[-1]) if note]
        notes += [f"{letter}: {each.metric} on {each.dataset} was {each.value:.2f}." for each in load.accuracy]
    found, (first, second) = list(differences(*figures)), settings
    changed = {
        name: (first.get(name), second.get(name)) for name in first | second if first.get(name) != second.get(name)
    }
    verdicts = [each.verdict(margin) for each in found]
    titles = _title(side_a[1]), _title(side_b[1])
    return LoadPair(*titles, found, verdicts, changed, notes, not figures[1].successes, any(limits))


def _settings(load: Load, figures: Figures) -> dict[str, Any]:
    own = {name: getattr(load, name) for name in _SETTINGS}
    return {"dataset": load.dataset, "stage": figures.stage, **own, **load.settings}
