"""Asks a prompt with the room that there is, where the server refuses it together with its output limit."""

from __future__ import annotations

from msgspec import structs

from ...core.messages import prompt_text
from ...core.replies import Reply, Request, Send
from .faults import Cause, NoRoom

_REMEMBERED_PROMPTS = 4096


class Room:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._sizes: dict[int, int] = {}  # in tokens, so that a prompt's repeats need not measure it again

    async def ask(self, request: Request, refusal: NoRoom) -> Reply:
        size = refusal.prompt_tokens
        if size is None:
            key = hash(prompt_text(request.prompt))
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
