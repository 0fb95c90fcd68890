"""`--history`: every run in a work folder, as a table, a JSON file and a page."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from ...config.options import Options
from ...core.errors import ConfigError
from ...core.redaction import log
from ...store.finding import DEFAULT_OUTPUTS, run_folders
from ...store.folder import RunFolder, write_json
from ...store.summaries import StoredSummary
from ...summarizers.report.shell import ASSETS, write_page
from ...summarizers.terminal import Grid, console_table
from ..command import CommandResult
from .reader import Run, moment, read_json
from .scores import Score

_MOST_FIGURES, _MOST_PLAIN_RUNS = 4, 30


class Entry(Struct, kw_only=True):
    """A line of the history: a run, or a comparison of two."""

    run: str  # its path, from the work folder
    kind: str
    started: datetime
    models: list[str]
    tags: dict[str, str]
    status: str  # a decision; else complete or incomplete
    headline: str
    scores: list[Score] = []
    report: str | None  # a link from the history's page


def run_history(options: Options) -> CommandResult:
    folder = Path(options.history or options.work_dir or DEFAULT_OUTPUTS).expanduser()
    runs = list(_runs(folder))
    entries = [*runs, *_comparisons(folder, runs)]
    entries = [entry for entry in entries if options.tags.items() <= entry.tags.items()]
    if not entries:
        which = f" with the tag {' '.join(options.tag)}" if options.tag and runs else ""
        raise ConfigError(f"There is no run{which} in {folder}. Name the work folder: --history DIR.")
    entries.sort(key=lambda entry: entry.started, reverse=True)
    data, page = {"format": 1, "runs": msgspec.to_builtins(entries)}, folder / "history.html"
    write_json(page.with_suffix(".json"), data)
    plain = [[started, model, figures] for started, _, _, model, _, _, figures in _grid(entries[:_MOST_PLAIN_RUNS])]
    write_page(page, f"History of {folder.resolve().name}", data, [ASSETS / "history.js"], plain=[plain])
    text = f"{console_table(_grid(entries))}\n\nLeaderboard and trends: {page} (and .json)"
    return CommandResult(text, data | {"report": str(page)})


def _runs(folder: Path) -> Iterator[Entry]:
    """One damaged folder must not hide the others."""
    for found in run_folders(folder):
        try:
            yield _entry(found, folder)
        except ConfigError as error:
            log.warning("Left out of the history: %s", error)


def _entry(found: RunFolder, folder: Path) -> Entry:
    run = Run(found)
    scores, report = run.scores(leading=True), run.report
    models = list(dict.fromkeys(score.served for score in scores)) or run.models
    return Entry(
        run=os.path.relpath(run.folder, folder),
        kind="gate" if run.kind == "accuracy" and run.decision else run.kind,
        started=run.started,
        models=models,
        tags=run.tags,
        status=(run.decision or "complete") if run.complete else "incomplete",
        headline=_figures(scores) or run.conclusion,
        scores=scores,
        report=_link(report, folder) if report else None,
    )


def _link(page: Path, folder: Path) -> str:
    return f"./{quote(os.fsencode(os.path.relpath(page, folder)))}"


def _figures(scores: Sequence[Score]) -> str:
    """Several models' values follow each other, in the models' order."""
    values: dict[str, list[str]] = {}
    for score in scores:
        name = score.dataset if score.version else f"{score.dataset} {score.metric}"
        digits = 4 if score.metric == "kl" else 2
        value = "-" if score.value is None else f"{score.value:.{digits}f}"
        values.setdefault(name, []).append(f"{value} (a part)" if score.partial else value)
    return _few([f"{name} {' / '.join(own)}" for name, own in values.items()])


def _few(figures: Sequence[str]) -> str:
    more = len(figures) - _MOST_FIGURES
    return "; ".join([*figures[:_MOST_FIGURES], *([f"{more} more"] if more > 0 else [])])


def _comparisons(folder: Path, runs: Sequence[Entry]) -> Iterator[Entry]:
    """Those in the folder, and those beside it that judge one of its runs: outputs/compare for outputs/default."""
    root = folder.resolve()
    beside = root.parent / "compare"
    # A comparison names its runs from wherever its command ran, so only the end of a path is sure.
    by_ending = {(root / entry.run).parts[-2:]: entry for entry in runs}
    inside = [path for depth in range(3) for path in folder.glob(f"{'*/' * depth}compare/compare_*.json")]
    for path in (*inside, *beside.glob("compare_*.json")):
        try:
            found, started = read_json(path, StoredSummary), moment(path.stem.removeprefix("compare_"))
        except (ConfigError, ValueError) as error:
            log.warning("Left out of the history: %s", error)
            continue
        judged = by_ending.get(Path(found.run_b or found.b or "").parts[-2:])
        if not judged and path.parent == beside:
            continue
        changes = [f"{gap.dataset} {gap.difference:+.2f}" for gap in found.comparisons if gap.level != "subject"]
        changes += [
            f"{change.metric} {verdict}"
            for pair in found.loads
            for change, verdict in zip(pair.differences, pair.verdicts, strict=False)
            if verdict in ("better", "worse")
        ]
        names = [*(gap.b.removeprefix("B: ") for gap in found.comparisons), *(pair.b for pair in found.loads)]
        yield Entry(
            run=os.path.relpath(path.with_suffix(""), folder),
            kind="gate" if found.decision else "comparison",
            started=started,
            models=judged.models if judged else list(dict.fromkeys(names)),
            tags=judged.tags if judged else {},
            status=found.decision or ("incomplete" if not found.complete else "complete" if found.passed else "worse"),
            headline=f"B - A: {_few(changes) or 'no change is shown'}",
            report=_link(path.with_suffix(".html"), folder),
        )


def _grid(entries: Sequence[Entry]) -> Grid:
    grid = [["started", "run", "kind", "model", "tags", "status", "figures"]]
    for entry in entries:
        tags = " ".join(f"{key}={value}" for key, value in entry.tags.items())
        started, models = entry.started.isoformat(" ", "minutes"), " / ".join(entry.models)
        grid.append([started, entry.run, entry.kind, models, tags, entry.status, entry.headline])
    return grid
