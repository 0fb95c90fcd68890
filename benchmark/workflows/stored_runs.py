"""The scored models of a run folder, as the sides of a comparison."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from ..core.errors import ConfigError
from ..core.grades import Result
from ..store.folder import RunFolder
from ..store.manifest import Manifest
from ..summarizers.model_run import ModelRun


@contextmanager
def reading_scores() -> Iterator[None]:
    try:
        yield
    except (OSError, msgspec.MsgspecError) as error:
        raise ConfigError(
            f"Cannot read the runs' scores: {error}. Score them again with --mode eval --reuse."
        ) from None


def matched_models(of_a: Sequence[str], of_b: Sequence[str]) -> list[tuple[str, str]]:
    """By abbr, unless each run has only one."""
    if shared := [(model, model) for model in of_a if model in of_b]:
        return shared
    if len(of_a) == len(of_b) == 1:
        return [(of_a[0], of_b[0])]
    raise ConfigError(
        f"Models are paired by `abbr`, and the runs share none: A has {', '.join(of_a)}; B has {', '.join(of_b)}."
    )


def as_sides(a: ModelRun, b: ModelRun) -> tuple[ModelRun, ModelRun]:
    return _told_apart(a, _named_alike(b, a))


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


def stored_models(folder: RunFolder, letter: str) -> dict[str, ModelRun]:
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
