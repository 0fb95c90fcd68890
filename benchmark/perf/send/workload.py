"""From a model's jobs to the items of one load, each with the time at which it is due."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import harmonic_mean

from msgspec import structs

from ...core.errors import ConfigError
from ...core.messages import as_messages
from ...models.entry import RequestPolicy
from ...tasks.job import Job
from ...tasks.schedule import arrivals, pacing_of, rate_of, trace_times, traffic_of
from .shard import Item, Shard

_MOST_SCHEDULED = 10_000_000
# A load never adapts its concurrency. These stand for `batch_size="auto"`.
_UNPACED_LANES, _PACED_LANES = 64, 4096


def lanes_of(policy: RequestPolicy, pressure: bool) -> int:
    if isinstance(policy.batch_size, int):
        return policy.batch_size
    return _UNPACED_LANES if pressure or pacing_of(policy) == "none" else _PACED_LANES


def items_of(jobs: Sequence[Job]) -> list[Item]:
    """Every prompt is rendered before the load starts, so that rendering takes none of its time."""
    items = []
    for position, job in enumerate(jobs):
        rows = job.dataset.dataset.test
        generated = "prefix_end" in rows.column_names
        for id in range(job.size):
            question, prefix_end = job.render(id)[0], None
            if generated:
                row, text = rows[id], as_messages(question.prompt)[-1].text
                if text.endswith(row["question"]):
                    prefix_end = len(text) - len(row["question"]) + row["prefix_end"]
            items += [Item(position, question, repeat, prefix_end=prefix_end) for repeat in range(job.repeats)]
    return items


def whole_load(
    policy: RequestPolicy, jobs: Sequence[Job], pressure: bool, seconds: float | None, seed: int | None
) -> Shard:
    """With `seconds`, the load lasts that long and cycles its data; a trace is cut there instead."""
    items, inferencers, lanes = items_of(jobs), [job.inferencer for job in jobs], lanes_of(policy, pressure)
    # What only scoring needs stays behind: it may be a function that cannot be pickled.
    model = replace(jobs[0].model, cfg={}, policy=structs.replace(policy, pred_postprocessor=None), postprocess=None)
    pacing = pacing_of(policy)
    if pressure or pacing == "none":
        return Shard(model, inferencers, items, arrivals(policy, lanes, seed) or [0.0] * lanes, seconds)
    if pacing == "trace":
        times = trace_times((jobs[item.job], item.question.id) for item in items)
    else:
        count = scheduled_in(policy, seconds) if seconds else len(items)
        laps = (structs.replace(item, lap=lap) for lap in range(count) for item in items)
        items, times = list(islice(laps, count)), arrivals(policy, count, seed) or []
    timed = sorted(zip(times, items, strict=True), key=lambda pair: pair[0])
    cut = seconds if seconds and pacing == "trace" else float("inf")
    return Shard(
        model, inferencers, [structs.replace(item, due=due) for due, item in timed if due <= cut], [0.0] * lanes
    )


def scheduled_in(policy: RequestPolicy, seconds: float) -> int:
    """How many requests the model's rate or ramp sends in that time."""
    traffic = traffic_of(policy)
    rates = [traffic.ramp((step + 0.5) / 200) for step in range(200)] if traffic.ramp_up_strategy else []
    count = max(1, round(seconds * (harmonic_mean(rates) if rates else rate_of(policy) or 0)))
    if count > _MOST_SCHEDULED:
        raise ConfigError(f"That is {count:,} requests, and the limit is {_MOST_SCHEDULED:,}. Shorten --duration.")
    return count
