"""Who is held against whom in a run: a stored reference, the first of its models, or the first of its prompts."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..config.load import Config
from ..config.options import Options
from ..core.errors import ConfigError
from ..store.folder import RunFolder
from ..summarizers.model_run import ModelRun
from ..summarizers.paired_answers import Answered
from ..summarizers.pairing import answered
from .stored_runs import matched_models, reading_scores, stored_models


@dataclass(frozen=True)
class Entrant:
    """One of the run's models, on some of its datasets."""

    model: str
    datasets: dict[str, str]  # the name that it is paired under -> the dataset's abbr in this run
    prompt: int | None = None


@dataclass(frozen=True)
class Reference:
    """A model of the run that --against names."""

    run: ModelRun
    questions: dict[str, dict[str, Answered]] = field(repr=False)  # by dataset, then by key


Contest = tuple[Entrant | Reference, Entrant]


def contests_of(config: Config, options: Options, against: RunFolder | None) -> list[Contest]:
    datasets: dict[str, dict[str, str]] = {}
    for model, dataset in config.pairs:
        datasets.setdefault(model, {})[dataset] = dataset
    entrants = {model: Entrant(model, own) for model, own in datasets.items()}
    if against:
        with reading_scores():
            return _against_stored(against, entrants)
    first, *others = entrants.values()
    if others and options.margin is not None:
        return [(first, other) for other in others]
    contests: list[Contest] = [
        (Entrant(model, {abbr: abbr for abbr in shared}, 1), Entrant(model, shared, number))
        for model, own in datasets.items()
        for number, renamed in config.prompts.items()
        if (shared := {abbr: further for abbr, further in renamed.items() if abbr in own and further in own})
    ]
    if options.margin is not None and not contests:  # the run would look like a gate, and never fail
        raise ConfigError("--margin works only with --compare RUN_A RUN_B, --against RUN, or two models or prompts.")
    return contests


def _against_stored(folder: RunFolder, entrants: dict[str, Entrant]) -> list[Contest]:
    if folder.has_loads and not folder.has_answers:
        raise ConfigError(f"{folder.root} is a load test. --against takes an accuracy run.")
    stored = stored_models(folder, "A")
    if len(stored) == 1:
        matches = [(next(iter(stored)), model) for model in entrants]
    else:
        matches = matched_models(list(stored), list(entrants))
    if alone := entrants.keys() - {model for _, model in matches}:
        raise ConfigError(f"{folder.root} has no model `{min(alone)}`, only: {', '.join(stored)}.")
    return [(_reference(stored[name], entrants[model]), entrants[model]) for name, model in matches]


def _reference(run: ModelRun, entrant: Entrant) -> Reference:
    questions = {}
    for name, result in run.results.items():
        if (dataset := result.answers or name) in entrant.datasets:
            if not result.complete:
                fix = f"Finish it first: ais_bench --reuse {run.folder.root}"
                raise ConfigError(f"The reference has no final score on {dataset}. {fix}")
            questions[dataset] = answered(run, name)
    return Reference(run, questions)
