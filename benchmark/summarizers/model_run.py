"""One model's scored answers in one run: a column of the report, or a side of a comparison."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.grades import Result
from ..store.folder import RunFolder
from ..store.manifest import Manifest

Groups = Mapping[str, Sequence[str]]
PERCENT = (0.0, 100.0)


@dataclass(frozen=True, eq=False)
class ModelRun:
    name: str  # the model's abbr; in a comparison, after A or B
    title: str
    folder: RunFolder
    manifest: Manifest
    results: dict[str, Result]  # by dataset; in a comparison, under A's names

    def settings(self, dataset: str) -> dict[str, Any]:
        """All that the run recorded about how it came by this dataset's score."""
        result = self.results[dataset]
        found = self.manifest.settings.get(result.settings or "", {}) | {"max_out_len": result.max_out_len}
        found |= {"repeats": result.repeats, "dataset version": result.version}
        found |= {"answered by": ", ".join(result.answered_by) or None}
        found |= {"system_fingerprint": ", ".join(result.system_fingerprints) or None}
        for name, value in self.manifest.server(result.model, result.settings or "").build.items():
            found |= {
                f"build {key}": each for key, each in (value if isinstance(value, dict) else {name: value}).items()
            }
        if record := self.manifest.pair(result.model, result.answers or result.dataset):
            found |= record.sampling | {"prompt version": record.prompt_version, "data hash": record.data_sha256[:12]}
        if result.answers and (record := self.manifest.pair(result.model, result.dataset)):
            found |= {f"judge {key}": value for key, value in self.manifest.settings.get(record.settings, {}).items()}
        return found


def bounds_of(result: Result) -> tuple[float, float]:
    """What a mark's scores of 0 and 1 stand for."""
    return next((metric.bounds for metric in result.metrics if metric.questions), PERCENT)


def datasets_of(runs: Iterable[ModelRun]) -> list[str]:
    return list(dict.fromkeys(dataset for run in runs for dataset in run.results))


def covered(name: str, groups: Groups, within: Sequence[str] = ()) -> list[str]:
    """The datasets under a group, whose members may be groups."""
    if name not in groups or name in within:
        return [name]
    return list(dict.fromkeys(leaf for member in groups[name] for leaf in covered(member, groups, (*within, name))))


def benchmarks(datasets: Sequence[str], groups: Groups) -> dict[str, list[str]]:
    """Each dataset once: as a subject of the widest group that holds it, or else on its own."""
    under = {name: [leaf for leaf in covered(name, groups) if leaf in datasets] for name in groups}
    owner: dict[str, str] = {}
    for name in sorted(under, key=lambda name: (-len(under[name]), len(name))):
        if len(under[name]) > 1 and not owner.keys() & under[name]:
            owner |= dict.fromkeys(under[name], name)
    found: dict[str, list[str]] = {}
    for dataset in datasets:
        found.setdefault(owner.get(dataset, dataset), []).append(dataset)
    return found
