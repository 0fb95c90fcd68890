"""Tells trouble with one sample from trouble with the endpoint, and says when to give up."""

from __future__ import annotations

from .faults import NOT_RETRIED, Cause, Fault, Unusable

_SAMPLES_FOR_AN_OUTAGE = 8
# Before the first answer, a failure is more likely a mistake in the config than an outage.
_UNREACHABLE_AT_START_SECONDS = 2
_ERRORS_AT_START_SECONDS = 15
_RETRY_AFTER_SECONDS = 900
_REFUSALS_AT_START, _REFUSALS_LATER = 8, 64
_UNUSABLE_AT_START = 8
_ENDPOINT_WIDE = (Cause.UNREACHABLE, Cause.UNAVAILABLE, Cause.OVERLOADED, Cause.NOT_FOUND)


class Health:
    def __init__(self, max_outage: float) -> None:
        self.max_outage = max_outage
        self.answers = 0
        self._reached = False
        self._unusable = 0
        self._was_away = False
        self._failing_since: float | None = None  # all below is since the last answer
        self._paused_until = 0.0
        self._failed_samples = self._refusals = 0
        self._slowest_failure = 0.0

    def answered(self) -> None:
        self.answers += 1
        self._reached, self._failing_since = True, None

    def failed(self, fault: Fault, sent: float, now: float, first_for_sample: bool) -> None:
        self._reached |= fault.cause is not Cause.UNREACHABLE
        self._unusable += isinstance(fault, Unusable)
        self._was_away |= fault.cause in _ENDPOINT_WIDE
        if self._failing_since is None:
            self._failing_since = now if self._reached else sent
            self._failed_samples = self._refusals = 0
            self._slowest_failure = 0.0
        if fault.retry_after is not None:
            self._paused_until = max(self._paused_until, now + fault.retry_after)
        self._failed_samples += first_for_sample
        self._refusals += fault.cause in NOT_RETRIED
        self._slowest_failure = max(self._slowest_failure, now - sent)

    def is_outage(self, fault: Fault) -> bool:
        """Whether the failure says nothing about its sample."""
        return fault.cause in _ENDPOINT_WIDE or self._failed_samples >= _SAMPLES_FOR_AN_OUTAGE

    def refuses_everything(self) -> bool:
        enough = _REFUSALS_LATER if self.answers else _REFUSALS_AT_START
        return self._failing_since is not None and self._refusals >= enough

    def no_reply_is_usable(self) -> bool:
        return not self.answers and self._unusable >= _UNUSABLE_AT_START

    def is_serving(self, oldest_in_flight: float | None, now: float) -> bool:
        """An attempt that has outlasted every failure is probably being answered."""
        return oldest_in_flight is not None and now - oldest_in_flight > 2 * self._slowest_failure + 0.5

    def observe(self, oldest_in_flight: float | None, now: float) -> None:
        """Time that the server spends on long replies is no outage."""
        if self._failing_since is not None and self.is_serving(oldest_in_flight, now):
            self._failing_since = now

    def out_of_patience(self, fault: Fault, now: float) -> bool:
        since, patience = self._failing_since or now, self.max_outage
        if fault.retry_after is not None:
            return now + fault.retry_after - since > max(patience, _RETRY_AFTER_SECONDS)
        if not self._reached:
            patience = min(patience, _UNREACHABLE_AT_START_SECONDS)
        elif not self.answers and not self._was_away:
            patience = min(patience, _ERRORS_AT_START_SECONDS)
        return self.is_outage(fault) and now - max(since, self._paused_until) > patience
