"""`--compare`: two finished runs, question by question."""

from __future__ import annotations

import shlex
from pathlib import Path

import msgspec

from ..config.load import work_folder
from ..config.options import Options
from ..core.errors import ConfigError
from ..store.comparisons import comparison_stem
from ..store.finding import Kind, find_run
from ..store.folder import RunFolder, write_json, write_text
from ..summarizers.comparison import Comparison
from ..summarizers.pairing import pair_up
from ..summarizers.report.pages import write_comparison
from .command import CommandResult
from .stored_runs import as_sides, matched_models, reading_scores, stored_models


class _StoredSummary(msgspec.Struct):
    groups: dict[str, list[str]] = {}


def compared_runs(options: Options) -> tuple[RunFolder, RunFolder]:
    if len(options.compare or ()) != 2:
        raise ConfigError("--compare takes two runs.")
    work_dir = work_folder(options)
    kind: Kind = "load" if options.mode in ("perf", "perf_viz") else "accuracy"
    folder_a, folder_b = (find_run(work_dir, name, "--compare", kind) for name in options.compare or ())
    by_stamp = all(Path(name).name == folder_a.root.name for name in options.compare or ())
    if options.margin is not None and folder_a.root.samefile(folder_b.root) and not by_stamp:
        raise ConfigError(
            f"A and B are the same run, {folder_a.root}, which would pass any gate. A work folder or a tag stands for "
            "its latest run: name each run by its stamp."
        )
    return folder_a, folder_b


def run_compare(folder_a: RunFolder, folder_b: RunFolder, options: Options) -> CommandResult:
    if any(folder.has_loads and not any(folder.root.glob("grades/*")) for folder in (folder_a, folder_b)):
        raise ConfigError("One run is a load test and the other is not. Compare two runs of the same kind.")
    with reading_scores():
        comparison = _compare(folder_a, folder_b, options.margin)
    page = write_comparison_files(comparison_stem(options.work_dir), comparison)
    blocks = [comparison.console_text(), "\n".join(comparison.closing_lines), f"Report: {page} (and .md, .json)"]
    data = comparison.as_json() | {"report": str(page)}
    return CommandResult("\n\n".join(blocks), data, exit_status=comparison.exit_status)


def write_comparison_files(stem: Path, comparison: Comparison) -> Path:
    """Returns the page."""
    write_json(stem.with_suffix(".json"), comparison.as_json())
    write_text(stem.with_suffix(".md"), comparison.markdown())
    write_comparison(page := stem.with_suffix(".html"), comparison)
    return page


def _compare(folder_a: RunFolder, folder_b: RunFolder, margin: float | None) -> Comparison:
    of_a, of_b = stored_models(folder_a, "A"), stored_models(folder_b, "B")
    manifest = next(iter(of_b.values())).manifest
    stop = manifest.early_stop
    if stop and margin is None:  # that run is a gate, and this repeats its verdict
        margin = stop.margin
    gates_itself = margin is not None and folder_a.root.samefile(folder_b.root)
    if gates_itself and len(of_b) > 1:  # each model would pass against itself
        first, *others = (model for model in manifest.pairs if model in of_b)
        matches = [(first, other) for other in others]
    elif gates_itself and any(each.options.get("margin") is not None for each in manifest.invocations):
        command = shlex.join(["ais_bench", "--mode", "viz", "--reuse", str(folder_b.root)])
        raise ConfigError(f"A and B are the same run, which would pass any gate. For its own verdict: {command}")
    elif gates_itself:
        raise ConfigError("A and B are the same run of one model, which would pass any gate. Name two runs.")
    else:
        matches = matched_models(list(of_a), list(of_b))
    left_out = sorted({*of_a, *of_b}.difference(*matches))
    sides = [as_sides(of_a[a], of_b[b]) for a, b in matches]
    groups: dict[str, list[str]] = {}
    for path in (path for folder in (folder_a, folder_b) for path in folder.root.glob("summary/summary_*.json")):
        for name, members in msgspec.json.decode(path.read_bytes(), type=_StoredSummary).groups.items():
            groups[name] = list(dict.fromkeys([*groups.get(name, ()), *members]))
    return Comparison(pair_up(sides), groups, margin, left_out)
