"""Asks a prompt with the room that there is, where the server refuses it together with its output limit."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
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
    def __init__(self, send: Send, context: int | None) -> None:
        """`context` is the model's size of it, for a refusal that states none."""
        self._send, self._context = send, context
        self._sizes: dict[int, int] = {}  # in tokens, so that a prompt's repeats need not measure it again

    async def ask(self, request: Request, refusal: NoRoom) -> Reply:
        context, size = refusal.context or self._context or 0, refusal.prompt_tokens
        if size is None:
            key = hash(repr((request.prompt, request.parameters)))
            if key not in self._sizes:
                # Some servers state only a bound of the prompt's size. A reply of one token tells the real one.
                shortest = await self._ask_with(request, 1, context)
                if shortest.rejected == Cause.CONTEXT_LENGTH.value:
                    return shortest
                if len(self._sizes) >= _REMEMBERED_PROMPTS:
                    self._sizes.clear()
                self._sizes[key] = shortest.usage.input_tokens or 0
            size = self._sizes[key]
        for limit in _falling_limits(refusal.limit, context - size):
            reply = await self._ask_with(request, limit, context or size + limit)
            if reply.rejected != Cause.CONTEXT_LENGTH.value:
                break
        return reply

    async def _ask_with(self, request: Request, limit: int, context: int) -> Reply:
        try:
            reply = await self._send(structs.replace(request, max_out_len=limit))
        except NoRoom as again:
            return Reply(rejected=Cause.CONTEXT_LENGTH.value, error=again.message)
        if reply.rejected:
            return reply
        reply = reply.with_notes(limit_lowered=True, max_out_len=limit)
        return reply.with_notes(cut_by_context=context) if reply.finish_reason == "length" else reply


def _falling_limits(refused: int, room: int) -> Iterator[int]:
    """The limits to try, down to 1. A refusal costs nothing, so no step gives away more than an eighth of the room.

    Servers differ on whether the last token fits, and some do not count. `room` is not positive where it is unknown.
    """
    limit, step = (min(room, refused - 1), 1) if room > 0 else (refused * 7 // 8, refused)
    while limit > 1:
        yield limit
        limit, step = max(limit - step, limit * 7 // 8), step * 2
    yield 1
