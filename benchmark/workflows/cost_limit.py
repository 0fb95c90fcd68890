"""`--max-cost`: a limit on what a run's answers and verdicts cost together."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.errors import ConfigError
from ..models.entry import ModelEntry
from ..models.prices import cost
from ..tasks.job import Job

_PRICES = '{"input": 1.25, "output": 10}'


def require_prices(models: Iterable[ModelEntry], judges: Iterable[ModelEntry]) -> None:
    for entries, key in ((models, "models"), (judges, "datasets.judge_infer_cfg.judge_model")):
        for entry in entries:
            if entry.model.is_service and not entry.policy.prices:
                fix = f"Give them for a million tokens, as in: --cfg-options '{key}.prices={_PRICES}'"
                raise ConfigError(f"--max-cost needs the `prices` of `{entry.abbr}`. {fix}")


def stored_cost(jobs: Iterable[Job]) -> float:
    total = 0.0
    for job in jobs:
        if prices := job.model.policy.prices:
            lines = (job.answers.read(sample.id, sample.repeat) for sample in job.samples(range(job.size)))
            total += sum(cost(line.usage, prices) for line in lines if line)
    return total
