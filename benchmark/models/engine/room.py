"""Asks a prompt with the room that there is, where the server refuses it together with its output limit."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from time import perf_counter

from msgspec import structs

from ...core.messages import as_messages
from ...core.replies import Reply, Request, Send, Timing
from ..base import Model
from .faults import Cause, Fault, NoRoom

_REMEMBERED_PROMPTS = 4096
_BEYOND_ANY_CONTEXT, _REFUSAL_SECONDS = 10**8, 10


async def context_in_a_refusal(model: Model) -> int | None:
    """For a server that has refused a limit before, but does not state its context otherwise."""
    request = Request(as_messages("Hi") if model.chat else "Hi", _BEYOND_ANY_CONTEXT)
    with suppress(Fault, asyncio.TimeoutError):
        async with model.connect() as backend:
            try:
                await asyncio.wait_for(backend.send(request, Timing(perf_counter())), _REFUSAL_SECONDS)
            except NoRoom as refusal:
                return refusal.context
    return None


class Room:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._sizes: dict[int, int] = {}  # in tokens, so that a prompt's repeats need not measure it again

    async def ask(self, request: Request, refusal: NoRoom) -> Reply:
        size = refusal.prompt_tokens
        if size is None:
            key = hash(repr((request.prompt, request.parameters)))
            if key not in self._sizes:
                # Some servers state only a bound of the prompt's size. A reply of one token tells the real one.
                shortest = await self._ask_with(request, 1, refusal)
                if shortest.rejected == Cause.CONTEXT_LENGTH.value:
                    return shortest
                if len(self._sizes) >= _REMEMBERED_PROMPTS:
                    self._sizes.clear()
                self._sizes[key] = shortest.usage.input_tokens or 0
            size = self._sizes[key]
        limit, step = max(1, min(refusal.context - size, refusal.limit - 1)), 1
        while True:
            reply = await self._ask_with(request, limit, refusal)
            if reply.rejected != Cause.CONTEXT_LENGTH.value or limit == 1:
                return reply
            # Servers differ on whether the last token fits, and some do not count.
            limit, step = max(limit - step, limit // 2), step * 2

    async def _ask_with(self, request: Request, limit: int, refusal: NoRoom) -> Reply:
        try:
            reply = await self._send(structs.replace(request, max_out_len=limit))
        except NoRoom as again:
            return Reply(rejected=Cause.CONTEXT_LENGTH.value, error=again.message)
        if reply.rejected:
            return reply
        reply = reply.with_notes(limit_lowered=True, max_out_len=limit)
        return reply.with_notes(cut_by_context=refusal.context) if reply.finish_reason == "length" else reply
