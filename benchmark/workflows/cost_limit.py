"""`--max-cost`: a limit on what a run's answers, verdicts and simulated users cost together."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.errors import ConfigError
from ..models.entry import ModelEntry
from ..models.prices import cost
from ..store.manifest import Manifest
from ..tasks.job import Job
from ..tasks.judge import JUDGE_KEY

_PRICES = '{"input": 1.25, "output": 10}'


def require_prices(jobs: Iterable[Job], judges: Iterable[Job]) -> None:
    for job in jobs:
        _require_prices(job.model, "models")
        for partner in job.partners.values():
            _require_prices(partner.entry, f"datasets.partners.{partner.entry.abbr}")
    for job in judges:
        _require_prices(job.model, JUDGE_KEY)


def _require_prices(entry: ModelEntry, key: str) -> None:
    if entry.model.is_service and not entry.policy.prices:
        fix = f"Give them for a million tokens, as in: --cfg-options '{key}.prices={_PRICES}'"
        raise ConfigError(f"--max-cost needs the `prices` of `{entry.abbr}`. {fix}")


def cost_so_far(jobs: Iterable[Job], manifest: Manifest) -> float:
    total = sum(invocation.partner_cost for invocation in manifest.invocations)
    for job in jobs:
        if prices := job.model.policy.prices:
            lines = (job.answers.read(sample.id, sample.repeat) for sample in job.samples(range(job.size)))
            total += sum(cost(line.usage, prices) for line in lines if line)
    return total
