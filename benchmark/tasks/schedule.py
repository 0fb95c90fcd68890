"""When each request is due: at a rate, on a ramp, or at its row's timestamp."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from itertools import accumulate
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..config.options.perf import HIGHEST_RATE
from ..config.values import checked
from ..core.errors import ConfigError, check_keys
from ..models.entry import RequestPolicy
from .job import Job

_LOWEST_RATE = 0.001  # below it, requests are unpaced
_LONGEST_TRACE_DAYS = 7
_Rate = Annotated[float, Meta(ge=0, le=HIGHEST_RATE)]


class Traffic(Struct, frozen=True):
    """A model's `traffic_cfg`."""

    burstiness: Annotated[float, Meta(ge=0)] = 1
    ramp_up_strategy: Literal["linear", "exponential"] | None = None
    ramp_up_start_rps: _Rate = 0
    ramp_up_end_rps: _Rate = 0

    def ramp(self, progress: float) -> float:
        start, end = self.ramp_up_start_rps, self.ramp_up_end_rps
        if self.ramp_up_strategy == "linear":
            return start + (end - start) * progress
        return start * math.pow(end / start, progress)


def traffic_of(policy: RequestPolicy) -> Traffic:
    where = f"`traffic_cfg` of the model `{policy.abbr}`"
    given = {key: value for key, value in (policy.traffic_cfg or {}).items() if value not in (None, "")}
    check_keys(given, Traffic.__struct_fields__, where)
    traffic = checked(given, Traffic, where)
    if traffic.ramp_up_strategy and min(traffic.ramp_up_start_rps, traffic.ramp_up_end_rps) < _LOWEST_RATE:
        raise ConfigError(f"The ramp in {where} needs `ramp_up_start_rps` and `ramp_up_end_rps` above 0.")
    return traffic


def rate_of(policy: RequestPolicy) -> float | None:
    return policy.request_rate if (policy.request_rate or 0) >= _LOWEST_RATE else None


def pacing_of(policy: RequestPolicy) -> Literal["none", "rate", "ramp", "trace"]:
    if policy.use_timestamp:
        return "trace"
    return "ramp" if traffic_of(policy).ramp_up_strategy else "rate" if rate_of(policy) else "none"


def arrivals(policy: RequestPolicy, count: int, seed: int | None = None) -> list[float] | None:
    """Seconds from the start at which `count` requests are due; None where the model sets no rate or ramp."""
    traffic, rate = traffic_of(policy), rate_of(policy)
    if not (rate or traffic.ramp_up_strategy):
        return None
    shape, draw = traffic.burstiness, random.Random(seed).gammavariate
    gaps = [draw(shape, 1 / shape) if 0 < shape < math.inf else 1.0 for _ in range(count - 1)]
    if rate and not traffic.ramp_up_strategy:
        scale = (count - 1) / rate / (sum(gaps) or 1)  # however the gaps fell, the mean rate is the one asked for
        return [0.0, *accumulate(gap * scale for gap in gaps)]
    return [0.0, *accumulate(gap / traffic.ramp(i / (count - 1)) for i, gap in enumerate(gaps, 1))]


def trace_times(rows: Iterable[tuple[Job, int]]) -> list[float]:
    """For each job and row, the seconds from the earliest `timestamp` among them. That column is in milliseconds."""
    stamps = [_timestamp(job, id) for job, id in rows]
    earliest = min(stamps, default=0)
    if (days := (max(stamps, default=0) - earliest) / 86_400_000) > _LONGEST_TRACE_DAYS:
        raise ConfigError(
            f"The timestamps span {days:,.0f} days, and the limit is {_LONGEST_TRACE_DAYS}. Give them in milliseconds."
        )
    return [(stamp - earliest) / 1000 for stamp in stamps]


def _timestamp(job: Job, id: int) -> float:
    try:
        if math.isfinite(stamp := float(job.dataset.dataset.test[id]["timestamp"])):
            return stamp
    except (KeyError, TypeError, ValueError):
        pass
    raise ConfigError(
        f"`{job.owner}` has `use_timestamp`, but row {id} of `{job.abbr}` has no `timestamp` in milliseconds. "
        "Use a trace, such as mooncake_trace_gen, or turn that off."
    )
