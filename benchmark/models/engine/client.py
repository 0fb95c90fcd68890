"""Gets a reply for a request, through whatever the endpoint does on the way."""

from __future__ import annotations

import asyncio
import random
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from msgspec import Struct, structs

from ...core.records import Reply, Request, Timing
from ...core.redaction import log
from ...grading.reasoning import thought_apart
from ..base import Backend
from ..entry import ModelEntry
from .capacity import Capacity
from .deadlines import Deadlines
from .faults import REJECTIONS, Cause, Fault, Stopped
from .gate import Gate
from .health import Health

_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 4.0
_MOST_STALLS = 2
_SPARE_ATTEMPTS = 3  # when every lane gets errors: then other samples are tried, in case these cause them
_NOT_RETRIED = (Cause.REFUSED, Cause.FORBIDDEN, Cause.OVERSIZE)


@dataclass
class Activity:
    """What the progress display shows of one model."""

    name: str
    total: int = 0
    reused: int = 0
    done: int = 0
    failed: int = 0
    errors: int = 0  # failed attempts
    output_tokens: int = 0
    in_flight: int = 0
    stalled: int = 0
    last_error: str = ""
    started: float | None = None
    ended: float | None = None


class _Flight(Struct, eq=False):
    timing: Timing
    max_out_len: int | None
    stalls: int
    task: Any
    expired: bool = False


def worth_another_pass(fault: Fault) -> bool:
    return fault.cause not in (*_NOT_RETRIED, Cause.STALLED)


class Client:
    def __init__(self, entry: ModelEntry, backend: Backend, activity: Activity, paced: bool = True) -> None:
        policy = entry.policy
        self.entry, self.activity = entry, activity
        self.attempts = max(1, policy.retry)
        self.health = Health(policy.max_outage)
        self.stopped_by: Fault | None = None
        self.retrying = False  # a later pass: its samples have failed before, so they prove no outage
        self._backend = backend
        # A backend with several copies of the weights wants more than the model alone.
        window = getattr(backend, "window", None) or entry.model.concurrency(entry.fixed_batch_size)
        self._capacity = None if window else Capacity(perf_counter())
        rate = (policy.request_rate or 0) * paced
        self.gate = Gate(self._capacity.limit if self._capacity else window or 1, rate)
        self._deadlines = Deadlines(policy.timeout)
        self._flights: dict[_Flight, None] = {}  # oldest first
        self._active = 0.0

    async def ask(self, request: Request) -> Reply:
        """Raises `Fault` when the sample has used up its attempts, and `Stopped` when the endpoint has."""
        failures = used = stalls = 0
        answers_then = self.health.answers
        while True:
            if not self.gate.try_enter():
                await self.gate.enter()
            timing = Timing(perf_counter())
            try:
                return await self._attempt(request, timing, stalls)
            except Fault as caught:
                fault = caught.with_traceback(None)  # whose frames hold the partial reply
            if fault.cause in REJECTIONS:
                return Reply(rejected=fault.cause.value, error=fault.message)
            failures += 1
            await self._weigh(fault, timing.sent, first_for_sample=failures == 1 and not self.retrying)
            stalls += fault.cause is Cause.STALLED
            if fault.cause in _NOT_RETRIED or stalls >= _MOST_STALLS:
                raise fault
            if fault.retry_after is not None:
                self.gate.pause(max(fault.retry_after, _FIRST_BACKOFF))
                continue
            # A failure is the sample's own, unless nothing else has worked meanwhile either.
            used += not self.health.is_outage(fault) or self.health.answers != answers_then
            answers_then = self.health.answers
            suspect = fault.cause is Cause.TRANSIENT and not self.retrying
            if used >= self.attempts or (suspect and failures >= self.attempts + _SPARE_ATTEMPTS):
                raise fault
            backoff = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2 ** min(failures - 1, 10))
            await asyncio.sleep(backoff * random.uniform(0.5, 1))

    async def _attempt(self, request: Request, timing: Timing, stalls: int) -> Reply:
        flight = _Flight(timing, request.max_out_len, stalls, asyncio.current_task())
        self._flights[flight] = None
        in_flight = len(self._flights)
        try:
            if self.stopped_by:
                raise Stopped
            reply = await self._backend.send(request, timing)
        except asyncio.CancelledError:
            if not flight.expired:
                raise
            if uncancel := getattr(flight.task, "uncancel", None):  # Python 3.11 and later
                uncancel()
            waited = f"No complete reply after {perf_counter() - timing.sent:.0f} s"
            raise Fault(Cause.STALLED, waited, "Check the server, or set the model's `timeout`.") from None
        finally:
            del self._flights[flight]
            self.gate.leave()
        self._active = perf_counter()
        self.health.answered()
        self._deadlines.replied(reply, self._active - timing.sent)
        self.activity.output_tokens += reply.output_tokens or 0
        if self._capacity:
            self._capacity.replied(reply, self._active - timing.sent, in_flight)
            self.gate.limit = self._capacity.limit
        return with_reasoning_apart(reply)

    async def _weigh(self, fault: Fault, sent: float, first_for_sample: bool) -> None:
        """Record a failure, and stop the endpoint if it is past hope."""
        now, health = perf_counter(), self.health
        health.failed(fault, sent, now, first_for_sample)
        health.observe(self._oldest(), now)
        self.activity.errors += 1
        self.activity.last_error = fault.message
        log.debug("%s: %s", self.entry.abbr, fault.message)
        if self._capacity and fault.cause is Cause.OVERLOADED:
            self._capacity.refused(sent, now, self._oldest(), asked_to_wait=fault.retry_after is not None)
            self.gate.limit = self._capacity.limit
        never_worked = not health.answers and fault.cause in (Cause.NOT_FOUND, Cause.FORBIDDEN)
        if fault.cause is Cause.FATAL or never_worked:
            self.stop(fault)
        elif fault.cause in _NOT_RETRIED:
            if health.refuses_everything():
                await asyncio.sleep(1)  # refusals come back sooner than answers
                if health.refuses_everything() and not health.is_serving(self._oldest(), perf_counter()):
                    self.stop(fault)
        elif health.out_of_patience(fault, now):
            if fault.retry_after:
                fault.fix = f"It asks for a wait of {fault.retry_after:,.0f} s. {fault.fix}"
            self.stop(fault)
        if self.stopped_by:
            raise Stopped

    def _oldest(self) -> float | None:
        return next(iter(self._flights)).timing.sent if self._flights else None

    def stop(self, fault: Fault) -> None:
        """Send nothing more. Replies that are on their way are still received."""
        self.stopped_by = self.stopped_by or fault
        self._capacity = None
        self.gate.open()

    def supervise(self) -> None:
        """Call a few times a second: ends hung attempts and updates `activity`."""
        now = perf_counter()
        self.health.observe(self._oldest(), now)
        if self._capacity:
            self._capacity.tick(now, len(self._flights), sum(bool(flight.timing.heard) for flight in self._flights))
            self.gate.resize(self._capacity.limit)
        self.activity.in_flight = len(self._flights)
        if not self.entry.model.is_service:
            return
        active = max([self._active, *(flight.timing.heard or 0 for flight in self._flights)])
        self.activity.stalled = 0
        for flight in self._flights:
            if now - flight.timing.sent < 0.1:
                break
            self.activity.stalled += self._deadlines.looks_stalled(flight.timing, now)
            if self._deadlines.expired(flight.timing, flight.max_out_len, flight.stalls, active, now):
                flight.expired = True
                flight.task.cancel()


def with_reasoning_apart(reply: Reply) -> Reply:
    if not isinstance(reply.text, str):
        return reply
    thought, answer, unopened = thought_apart(reply.text, reply.finish_reason == "length")
    if answer is reply.text:
        return reply
    return structs.replace(reply, text=answer, reasoning=reply.reasoning + thought, unopened_thought=unopened)
