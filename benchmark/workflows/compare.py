"""`--compare`: two finished runs, question by question."""

from __future__ import annotations

import shlex
from dataclasses import replace

import msgspec

from ..config.load import work_folder
from ..config.options import Options
from ..core.errors import ConfigError
from ..core.grades import Result
from ..store.comparisons import comparison_stem
from ..store.finding import find_run
from ..store.folder import RunFolder, write_json, write_text
from ..store.manifest import Manifest
from ..summarizers.comparison import Comparison
from ..summarizers.model_run import ModelRun
from ..summarizers.pairing import pair_up
from ..summarizers.report.pages import write_comparison
from .command import CommandResult


class _StoredSummary(msgspec.Struct):
    groups: dict[str, list[str]] = {}


def compared_runs(options: Options) -> tuple[RunFolder, RunFolder]:
    if len(options.compare or ()) != 2 or not options.margin >= 0:
        raise ConfigError("--compare takes two runs, and a --margin of at least 0.")
    work_dir = work_folder(options)
    folder_a, folder_b = (find_run(work_dir, name, "--compare") for name in options.compare or ())
    return folder_a, folder_b


def run_compare(folder_a: RunFolder, folder_b: RunFolder, options: Options) -> CommandResult:
    if any(folder.has_loads and not any(folder.root.glob("grades/*")) for folder in (folder_a, folder_b)):
        raise ConfigError("One run is a load test and the other is not. Compare two runs of the same kind.")
    try:
        comparison = _compare(folder_a, folder_b, options.margin)
    except (OSError, msgspec.MsgspecError) as error:
        raise ConfigError(
            f"Cannot read the runs' scores: {error}. Score them again with --mode eval --reuse."
        ) from None
    stem, data = comparison_stem(options.work_dir), comparison.as_json()
    write_json(stem.with_suffix(".json"), data)
    write_text(stem.with_suffix(".md"), comparison.markdown())
    write_comparison(page := stem.with_suffix(".html"), comparison)
    text = f"{comparison.console_text()}\n\nReport: {page} (and .md, .json)"
    return CommandResult(text, data | {"report": str(page)}, exit_status=int(not comparison.passed))


def _compare(folder_a: RunFolder, folder_b: RunFolder, margin: float) -> Comparison:
    of_a, of_b = _model_runs(folder_a, "A"), _model_runs(folder_b, "B")
    sides = [(of_a[model], of_b[model]) for model in of_a if model in of_b]
    left_out = sorted(of_a.keys() ^ of_b.keys()) if sides else []
    if not sides and len(of_a) == len(of_b) == 1:
        sides = list(zip(of_a.values(), of_b.values(), strict=True))
    if not sides:
        raise ConfigError(
            f"Models are paired by `abbr`, and the runs share none: A has {', '.join(of_a)}; B has {', '.join(of_b)}."
        )
    sides = [_told_apart(a, _named_alike(b, a)) for a, b in sides]
    groups: dict[str, list[str]] = {}
    for path in (path for folder in (folder_a, folder_b) for path in folder.root.glob("summary/summary_*.json")):
        for name, members in msgspec.json.decode(path.read_bytes(), type=_StoredSummary).groups.items():
            groups[name] = list(dict.fromkeys([*groups.get(name, ()), *members]))
    return Comparison(pair_up(sides), groups, margin, left_out)


def _named_alike(b: ModelRun, a: ModelRun) -> ModelRun:
    """A judged dataset's name ends in its judge's abbr. With another judge, or none, it has the same questions."""
    only_in_a = {result.answers or name: name for name, result in a.results.items() if name not in b.results}
    names = (name if name in a.results else only_in_a.pop(of.answers or name, name) for name, of in b.results.items())
    return replace(b, results=dict(zip(names, b.results.values(), strict=True)))


def _told_apart(a: ModelRun, b: ModelRun) -> tuple[ModelRun, ModelRun]:
    """One model config often serves two builds; their served names then say more than its abbr."""
    served_a, served_b = (side.settings(next(iter(side.results))).get("model") for side in (a, b))
    if served_a and served_b and served_a != served_b and a.name[1:] == b.name[1:]:
        return replace(a, title=f"A: {served_a}"), replace(b, title=f"B: {served_b}")
    return a, b


def _model_runs(folder: RunFolder, letter: str) -> dict[str, ModelRun]:
    manifest, found = Manifest.read(folder), {}
    for path in sorted(folder.root.glob("grades/*/[!.]*.json")):
        result = msgspec.json.decode(path.read_bytes(), type=Result)
        if result.model not in found:
            name = f"{letter}: {result.model}"
            found[result.model] = ModelRun(name, name, folder, manifest, {})
        found[result.model].results[result.dataset] = result
    # A model that was asked and not scored must not drop out of the gate unseen.
    if (unscored := [model for model in manifest.pairs if model not in found]) or not found:
        which = f" of {', '.join(unscored)}" if found else ""
        command = shlex.join(["ais_bench", "--mode", "eval", "--reuse", str(folder.root)])
        chosen = "" if manifest.invocations else ", with the run's config file, or its --models and --datasets"
        raise ConfigError(f"{folder.root} has no scores{which}. Score it with `{command}`{chosen}.")
    for model, side in found.items():
        names = (side.settings(dataset).get("model") for dataset in side.results)
        if len(served := set(filter(None, names))) > 1:
            raise ConfigError(
                f"In {folder.root}, `{model}` holds the answers of {' and '.join(sorted(served))}. "
                "Run all its datasets on one of them, with --reuse."
            )
    return found
