"""The limit of `--max-cost`, which all models and judges of a run share."""

from __future__ import annotations

import asyncio

from ...core.replies import Reply, Request, Usage
from ..estimates import ASSUMED_OUTPUT_LIMIT, BYTES_PER_TOKEN, FEWEST_BYTES_PER_TOKEN, request_bytes
from ..prices import Prices, cost
from .faults import Cause, Fault

_TEMPLATE_TOKENS = 64


class Budget:
    """Each attempt holds the most that it may cost, until its real cost is known."""

    def __init__(self, limit: float) -> None:
        self.limit, self.spent = limit, 0.0
        self.reached = False
        self._holds: list[float] = []
        self._queue, self._settled = asyncio.Lock(), asyncio.Event()

    async def hold(self, most: float, least: float) -> None:
        """Wait until `most` fits beside the others. Alone, an attempt needs only `least`; else this raises `Fault`."""
        async with self._queue:
            while self._holds and self.spent + sum(self._holds) + most > self.limit:
                self._settled.clear()
                await self._settled.wait()
            if not self._holds and self.spent + least > self.limit:
                self.reached = True
                words = f"--max-cost {self.limit:g} is reached: the replies so far cost {self.spent:,.4f}, and the "
                fix = "--reuse goes on, with no limit unless you give it a higher --max-cost."
                raise Fault(Cause.FATAL, f"{words}next may cost {least:,.4f}", fix)
            self._holds.append(most)

    def settle(self, held: float, paid: float) -> None:
        self._holds.remove(held)
        self.spent += paid
        self._settled.set()


class Account:
    """One model's share of a budget."""

    def __init__(self, budget: Budget, prices: Prices) -> None:
        self._budget, self._prices = budget, prices
        self._most_read = self._most_written = 0
        self.paid = 0.0

    async def hold(self, request: Request) -> float:
        """With no output limit, a lone request is taken to be no longer than the longest so far."""
        read = max(self._most_read, request_bytes(request) // FEWEST_BYTES_PER_TOKEN + _TEMPLATE_TOKENS)
        limit = 1 if request.continuations else request.max_out_len
        most = cost(Usage(read, max(limit or ASSUMED_OUTPUT_LIMIT, self._most_written)), self._prices)
        least = cost(Usage(read, max(limit or 0, self._most_written)), self._prices)
        await self._budget.hold(most, least)
        return most

    def settle(self, held: float, request: Request, reply: Reply | None) -> None:
        """A reply that the service did not count is charged by its length."""
        paid = 0.0
        if reply:
            read = reply.usage.input_tokens or request_bytes(request) // BYTES_PER_TOKEN
            written = round(reply.estimated_tokens)
            self._most_read, self._most_written = max(self._most_read, read), max(self._most_written, written)
            paid = cost(Usage(read, written, reply.usage.cached_tokens), self._prices)
        self.paid += paid
        self._budget.settle(held, paid)
