"""Gets a reply for a request, through whatever the endpoint does on the way."""

from __future__ import annotations

import asyncio
import random
from dataclasses import dataclass
from time import perf_counter

from msgspec import structs

from ...core.redaction import log
from ...core.replies import Reply, Request, Timing
from ...grading.reasoning import thought_apart
from ..base import Backend, ReplicatedBackend
from ..entry import ModelEntry
from .answerer import Answerer
from .budget import Account, Budget
from .capacity import Capacity
from .faults import NOT_RETRIED, REJECTIONS, Cause, Fault, NoRoom, Stopped, Unusable
from .flights import Flights
from .gate import Gate
from .health import Health
from .room import Room

_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 4.0
_MOST_STALLS = 2
_SPARE_ATTEMPTS = 3  # when every lane gets errors: then other samples are tried, in case these cause them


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


def worth_another_pass(fault: Fault) -> bool:
    return fault.cause not in (*NOT_RETRIED, Cause.STALLED)


class Client:
    """One model's retries, pacing and concurrency in an accuracy run."""

    def __init__(
        self,
        entry: ModelEntry,
        backend: Backend,
        activity: Activity,
        paced: bool = True,
        answerer: Answerer | None = None,
        budget: Budget | None = None,
    ) -> None:
        policy = entry.policy
        self.entry, self.activity = entry, activity
        self.attempts = max(1, policy.retry)
        self.health = Health(policy.max_outage)
        self.stopped_by: Fault | None = None
        self.retrying = False  # a later pass: its samples have failed before, so they prove no outage
        window = backend.window if isinstance(backend, ReplicatedBackend) else None
        window = window or entry.model.concurrency(entry.fixed_batch_size)
        self._capacity = None if window else Capacity(perf_counter())
        rate = (policy.request_rate or 0) if paced else 0
        self.gate = Gate(self._capacity.limit if self._capacity else window or 1, rate)
        self._flights = Flights(backend, policy)
        self.asking = 0  # requests that are in flight, or wait for their turn
        self._deciding = 0  # lanes that hold an unusable reply, and wait for the others
        self._room, self._answerer = Room(self._ask, entry.model.context_size), answerer
        self._account = Account(budget, policy.prices) if budget and policy.prices else None

    @property
    def paid(self) -> float:
        """What its replies have cost, where the run has a budget."""
        return self._account.paid if self._account else 0.0

    async def ask(self, request: Request) -> Reply:
        """Raises `Fault` when the sample has used up its attempts, and `Stopped` when the endpoint has."""
        self.asking += 1
        try:
            return await self._ask(request)
        except NoRoom as refusal:
            return await self._room.ask(request, refusal)
        finally:
            self.asking -= 1

    async def _ask(self, request: Request) -> Reply:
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
            if isinstance(fault, NoRoom):
                raise fault
            failures += 1
            await self._weigh(fault, timing.sent, first_for_sample=failures == 1 and not self.retrying)
            stalls += fault.cause is Cause.STALLED
            if fault.cause in NOT_RETRIED or stalls >= _MOST_STALLS:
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

    async def _hold(self, account: Account, request: Request) -> float:
        try:
            return await account.hold(request)
        except Fault as over_budget:
            self.stop(over_budget)
            raise Stopped from None

    async def _attempt(self, request: Request, timing: Timing, stalls: int) -> Reply:
        held = paid_for = None
        try:
            if self._account and not self.stopped_by:
                held = await self._hold(self._account, request)
                timing.sent = perf_counter()
            if self.stopped_by:
                raise Stopped
            in_flight = len(self._flights) + 1
            paid_for = reply = await self._flights.send(request, timing, stalls)
        except Fault as fault:
            paid_for = fault.reply
            raise
        finally:
            self.gate.leave()
            if self._account and held is not None:
                self._account.settle(held, request, paid_for)
        if self._answerer and self._answerer.is_other(reply.model):
            self.stop(self._answerer.change_to(reply.model))
        self.health.answered()
        self.activity.output_tokens += reply.usage.output_tokens or 0
        if self._capacity:
            self._capacity.replied(reply, perf_counter() - timing.sent, in_flight)
            self.gate.limit = self._capacity.limit
        return with_reasoning_apart(reply)

    async def _weigh(self, fault: Fault, sent: float, first_for_sample: bool) -> None:
        """Record a failure, and stop the endpoint if it is past hope."""
        now, health = perf_counter(), self.health
        health.failed(fault, sent, now, first_for_sample)
        health.observe(self._flights.oldest, now)
        self.activity.errors += 1
        self.activity.last_error = fault.message
        log.debug("%s: %s", self.entry.abbr, fault.message)
        if self._capacity and fault.cause is Cause.OVERLOADED:
            self._capacity.refused(sent, now, self._flights.oldest, asked_to_wait=fault.retry_after is not None)
            self.gate.limit = self._capacity.limit
        never_worked = not health.answers and fault.cause in (Cause.NOT_FOUND, Cause.FORBIDDEN)
        if fault.cause is Cause.FATAL or never_worked:
            self.stop(fault)
        elif isinstance(fault, Unusable) and health.no_reply_is_usable():
            await self._await_a_usable_reply(fault)
        elif fault.cause in NOT_RETRIED:
            if health.refuses_everything():
                await asyncio.sleep(1)  # refusals come back sooner than answers
                if health.refuses_everything() and not health.is_serving(self._flights.oldest, perf_counter()):
                    self.stop(fault)
        elif health.out_of_patience(fault, now):
            if fault.retry_after:
                fault.fix = f"It asks for a wait of {fault.retry_after:,.0f} s. {fault.fix}"
            self.stop(fault)
        if self.stopped_by:
            raise fault if fault.reply else Stopped  # a failed sample's text is kept

    async def _await_a_usable_reply(self, fault: Fault) -> None:
        """Failures come back sooner than answers, so the attempts that are under way decide."""
        self._deciding += 1
        await asyncio.sleep(1)
        while len(self._flights) and not self.health.answers:
            await asyncio.sleep(0.1)
        self._deciding -= 1
        if not self.health.answers:
            self.stop(fault)

    def awaits_nothing(self) -> bool:
        """After a stop before any answer: whether no reply is on its way. A silent server will send none."""
        silent = self.stopped_by is not None and self.stopped_by.cause in (Cause.UNREACHABLE, Cause.STALLED)
        return not self.health.answers and (silent or not (len(self._flights) or self._deciding))

    def stop(self, fault: Fault) -> None:
        """Send nothing more. Replies that are on their way are still received."""
        self.stopped_by = self.stopped_by or fault
        self._capacity = None
        self.gate.open()

    def supervise(self) -> None:
        """Call a few times a second: ends hung attempts and updates `activity`."""
        now = perf_counter()
        self.health.observe(self._flights.oldest, now)
        if self._capacity:
            self._capacity.tick(now, len(self._flights), self._flights.streaming)
            self.gate.resize(self._capacity.limit)
        self.activity.in_flight = len(self._flights)
        if self.entry.model.is_service:
            self.activity.stalled = self._flights.end_hung(now)


def with_reasoning_apart(reply: Reply) -> Reply:
    text = reply.text
    thought, answer, unopened = thought_apart(text, reply.finish_reason == "length")
    if answer is text:
        return reply
    message = structs.replace(reply.message, content=answer, reasoning=reply.reasoning + thought)
    return structs.replace(reply, message=message, unopened_thought=unopened)
