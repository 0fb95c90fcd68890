"""The data of the two pages. Their scripts in assets/ draw it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model_run import Groups, ModelRun, benchmarks, datasets_of
from ..summary import Summary
from ..terminal import Grid
from ..verdict import verdict_lines
from .headline import headline
from .samples import embed_samples
from .shell import ASSETS, write_page

if TYPE_CHECKING:
    from ..comparison import Comparison

_SHARED = ("report.css", "samples.js", "texts.js", "prompt.js", "reply.js", "question.js", "browser.js")
_MOST_PLAIN_ROWS = 40
_MOST_IN_TITLE = 3


def write_report(path: Path, summary: Summary, runs: Sequence[ModelRun]) -> None:
    data = _about(runs, summary.groups)
    data["summary"], data["lines"] = summary.as_json(), summary.lines
    lines = [list(verdict_lines(each, summary.titles[each["model"]])) for each in summary.verdicts]
    drawn = {line for own in lines for line in own}
    data["summary"]["notes"] = [note for note in summary.notes if note not in drawn]
    data["advice"] = [own[1:-1] for own in lines]  # between a verdict and its basis
    data["headlines"] = list(filter(None, [headline(summary.comparisons, summary.titles)]))
    data["bounds"] = {
        f"{result.dataset}\n{metric.name}": metric.bounds
        for result in summary.results.values()
        for metric in result.metrics
        if metric.bounds != (0, 100)
    }
    title = f"{_few(list(summary.titles.values()), 'models')} on {_few(list(data['benchmarks']), 'datasets')}"
    warning = [] if summary.complete else ["This run is incomplete."]
    gate = [summary.gate["conclusion"], *summary.gate["reasons"]] if summary.gate else []
    compared = path.with_name(f"compare_{summary.stamp}.html")
    data["comparison_page"] = compared.name if compared.is_file() else None
    plain = [
        *warning,
        *gate,
        *data["headlines"],
        _plain_scores(summary, list(data["benchmarks"])),
        *summary.notes,
    ]
    _write(path, title, data, runs, ("analysis.js", "subjects.js", "grids.js", "run.js"), plain)


def _plain_scores(summary: Summary, names: Sequence[str]) -> Grid:
    """Each benchmark's leading metric; that of its datasets, where the benchmark has no score."""
    scored = [(name, metric) for name, metric in summary.lines if metric]
    leading = dict(reversed([line for line in scored if line[0].removesuffix("-weighted") in names] or scored))
    grid = [["dataset", "model", "score"]]
    for name, metric_name in list(reversed(leading.items()))[:_MOST_PLAIN_ROWS]:
        for model, title in summary.titles.items():
            result, metric = summary.cell(model, name, metric_name)
            if result and metric:
                interval = " ({:.2f} to {:.2f})".format(*metric.ci95) if metric.ci95 else ""
                doubt = interval if result.complete else " (provisional)"
                grid.append([f"{name}, {metric.name}", title, f"{metric.value:.2f}{doubt}"])
    return grid


def write_comparison(path: Path, comparison: Comparison) -> None:
    runs = [side for pair in comparison.pairs for side in (pair.a, pair.b)]
    paired = [
        replace(side, results={dataset: side.results[dataset] for dataset in pair.datasets})
        for pair in comparison.pairs
        for side in (pair.a, pair.b)
    ]
    title = " against ".join(side.title for side in runs) if len(runs) == 2 else "Run A against run B"
    data = _about(paired, comparison.groups) | {"comparison": comparison.as_json()}
    gaps, titles = data["comparison"]["comparisons"], {side.name: side.title for side in runs}
    names = [(pair.a.name, pair.b.name) for pair in comparison.pairs]
    sentences = (headline([gap for gap in gaps if (gap["a"], gap["b"]) == pair], titles) for pair in names)
    data["headlines"] = list(filter(None, sentences))
    plain = [*data["headlines"], *comparison.closing_lines, *comparison.notes]
    _write(path, title, data, paired, ("compare.js",), plain)


def _write(
    path: Path,
    title: str,
    data: dict[str, Any],
    runs: Sequence[ModelRun],
    own: Sequence[str],
    plain: Sequence[str | Grid],
) -> None:
    files = [ASSETS / name for name in (*_SHARED, "gaps.js", "settings.js", *own)]
    write_page(path, title, data, files, embed_samples(runs, data), plain)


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
