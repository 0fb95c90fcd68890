"""The data of the two pages. Their scripts in assets/ draw it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model_run import Groups, ModelRun, benchmarks, datasets_of
from ..summary import Summary
from ..verdict import verdict_lines
from .samples import embed_samples
from .shell import ASSETS, write_page

if TYPE_CHECKING:
    from ..comparison import Comparison

_SHARED = ("report.css", "samples.js", "question.js", "browser.js", "gaps.js", "settings.js")
_MOST_IN_TITLE = 3


def write_report(path: Path, summary: Summary, runs: Sequence[ModelRun]) -> None:
    data = _about(runs, summary.groups)
    data["summary"], data["lines"] = summary.as_json(), summary.lines
    drawn = {line for each in summary.verdicts for line in verdict_lines(each, summary.titles[each["model"]])}
    data["summary"]["notes"] = [note for note in summary.notes if note not in drawn]
    data["bounds"] = {
        f"{result.dataset}\n{metric.name}": metric.bounds
        for result in summary.results.values()
        for metric in result.metrics
        if metric.bounds != (0, 100)
    }
    title = f"{_few(list(summary.titles.values()), 'models')} on {_few(list(data['benchmarks']), 'datasets')}"
    _write(path, title, data, runs, ("analysis.js", "run.js"))


def write_comparison(path: Path, comparison: Comparison) -> None:
    runs = [side for pair in comparison.pairs for side in (pair.a, pair.b)]
    paired = [
        replace(side, results={dataset: side.results[dataset] for dataset in pair.datasets})
        for pair in comparison.pairs
        for side in (pair.a, pair.b)
    ]
    title = " against ".join(side.title for side in runs) if len(runs) == 2 else "Run A against run B"
    data = _about(paired, comparison.groups) | {"comparison": comparison.as_json()}
    _write(path, title, data, paired, ("compare.js",))


def _write(path: Path, title: str, data: dict[str, Any], runs: Sequence[ModelRun], own: Sequence[str]) -> None:
    write_page(path, title, data, [ASSETS / name for name in (*_SHARED, *own)], embed_samples(runs, data))


def _few(names: Sequence[str], kind: str) -> str:
    return ", ".join(names) if len(names) <= _MOST_IN_TITLE else f"{len(names)} {kind}"


def _about(runs: Sequence[ModelRun], groups: Groups) -> dict[str, Any]:
    models = [
        {"name": side.name, "title": side.title, "settings": {name: side.settings(name) for name in side.results}}
        for side in runs
    ]
    folders = []
    for root, manifest in {side.folder.root: side.manifest for side in runs}.items():
        config = root / "configs" / Path(manifest.invocations[-1].config_file).name if manifest.invocations else root
        invocations = [{"stamp": i.stamp, "command": i.command, "versions": i.versions} for i in manifest.invocations]
        text = config.read_text(encoding="utf-8", errors="replace") if config.is_file() else None
        folders.append({"name": root.name, "invocations": invocations, "config": text})
    return {"models": models, "benchmarks": benchmarks(datasets_of(runs), groups), "runs": folders}
