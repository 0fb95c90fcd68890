"""Thoughts and stop strings, on a server that continues plain text.

The inferencer cuts every reply itself, after the reasoning. Stopping at the server only saves time, which for a
base model is most of the run. A server would also stop inside a thought, so a model that thinks gets no stop strings.
"""

from __future__ import annotations

from msgspec import structs

from ...core.replies import Reply, Request, Timing
from ...grading.reasoning import thought_apart
from ..base import Backend

_OPENING = "<think>"
_EVIDENCE = 4  # whole replies without a thought


class RawPrompts:
    def __init__(self, backend: Backend, takes_stop: bool) -> None:
        self._backend = backend
        self._may_stop, self._plain_replies = takes_stop, 0

    async def send(self, request: Request, timing: Timing) -> Reply:
        in_thought = not request.continuations and str(request.prompt)[-64:].rstrip().endswith(_OPENING)
        if request.stop:
            if self._may_stop and self._plain_replies >= _EVIDENCE and not in_thought:
                reply = await self._backend.send(request, timing)
                # A stop string in leading white space does not end an answer.
                if self._is_plain(reply) and reply.text.strip():
                    return reply
                if timing.ticks is not None:
                    del timing.ticks[:]
            request = structs.replace(request, stop=())
        reply = await self._backend.send(request, timing)
        if in_thought and not reply.reasoning:  # so that a thought which is cut off is no answer
            reply = reply.with_text(_OPENING + reply.text)
        self._plain_replies += not request.continuations and self._is_plain(reply)
        return reply

    def _is_plain(self, reply: Reply) -> bool:
        plain = not reply.reasoning and thought_apart(reply.text, cut_off=True)[1] is reply.text
        self._may_stop &= plain
        return plain
