"""The attempts that are under way on one backend, each ended if it hangs."""

from __future__ import annotations

import asyncio
import sys
from time import perf_counter
from typing import Any

from msgspec import Struct

from ...core.replies import Reply, Request, Timing
from ..base import Backend
from ..entry import RequestPolicy
from .deadlines import Deadlines, prefill_seconds
from .faults import Cause, Fault
from .vetting import vetted

_QUIET_SECONDS = 5


class _Flight(Struct, eq=False):
    timing: Timing
    request: Request
    stalls: int
    task: Any
    expired: bool = False


class Flights:
    def __init__(self, backend: Backend, policy: RequestPolicy) -> None:
        self._backend, self._deadlines = backend, Deadlines(policy.timeout)
        self._accepted = policy.accept_finish_reasons
        self._flights: dict[_Flight, None] = {}  # oldest first
        self._answered = 0.0

    def __len__(self) -> int:
        return len(self._flights)

    @property
    def oldest(self) -> float | None:
        """When the oldest attempt was sent."""
        return next(iter(self._flights)).timing.sent if self._flights else None

    @property
    def streaming(self) -> int:
        return sum(bool(flight.timing.heard) for flight in self._flights)

    @property
    def last_sign_of_life(self) -> float:
        return max([self._answered, *(flight.timing.heard or 0 for flight in self._flights)])

    async def send(self, request: Request, timing: Timing, stalls: int = 0) -> Reply:
        """One attempt. `stalls` is how often this request has hung before."""
        flight = _Flight(timing, request, stalls, asyncio.current_task())
        self._flights[flight] = None
        try:
            reply = await self._backend.send(request, timing)
        except asyncio.CancelledError:
            if not flight.expired:
                raise
            if sys.version_info >= (3, 11):
                flight.task.uncancel()
            waited = f"No complete reply after {perf_counter() - timing.sent:.1f} s"
            raise Fault(Cause.STALLED, waited, "Check the server, or set the model's `timeout`.") from None
        finally:
            del self._flights[flight]
        self._answered = perf_counter()
        self._deadlines.replied(reply, self._answered - timing.sent)
        return vetted(reply, self._accepted)

    def end_hung(self, now: float) -> int:
        """Call a few times a second. Returns how many attempts look stalled."""
        active, stalled, prefill = self.last_sign_of_life, 0, 0.0
        if now - active > _QUIET_SECONDS:  # a server that reads a long prompt may keep all its requests waiting
            prefill = sum(prefill_seconds(flight.request.prompt) for flight in self._flights if not flight.timing.heard)
        for flight in self._flights:
            if now - flight.timing.sent < 0.1:
                break
            stalled += self._deadlines.looks_stalled(flight.timing, now - prefill)
            if self._deadlines.expired(flight.timing, flight.request.max_out_len, flight.stalls, active, now, prefill):
                flight.expired = True
                flight.task.cancel()
        return stalled
