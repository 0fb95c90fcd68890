"""Thoughts and stop strings, on a server that continues plain text.

The inferencer cuts every reply itself, after the reasoning. A server would also stop inside a thought, and one that
shows only its closing tag looks like an answer until then. So the server gets stop strings only if the config says so.
"""

from __future__ import annotations

from msgspec import structs

from ...core.redaction import log
from ...core.replies import Reply, Request, Timing
from ...grading.reasoning import THINK, thought_apart
from ...grading.stops import first_stop
from ..base import Backend

_WASTED_FOR_A_HINT = 8


class RawPrompts:
    def __init__(self, backend: Backend, takes_stop: bool, stop_at_server: bool) -> None:
        self._backend, self._takes_stop, self._stop_at_server = backend, takes_stop, stop_at_server
        self._wasted = 0

    async def send(self, request: Request, timing: Timing) -> Reply:
        in_thought = not request.continuations and str(request.prompt)[-64:].rstrip().endswith(THINK.start)
        if request.stop and self._takes_stop and self._stop_at_server and not in_thought:
            reply = await self._backend.send(request, timing)
            if _is_plain(reply) and reply.text.strip():  # a stop string in leading white space does not end an answer
                return reply
            if timing.ticks is not None:
                del timing.ticks[:]
        reply = await self._backend.send(structs.replace(request, stop=()) if request.stop else request, timing)
        if in_thought and not reply.reasoning:  # so that a thought which is cut off is no answer
            reply = reply.with_text(THINK.start + reply.text)
        if request.stop and self._takes_stop and not self._stop_at_server:
            self._watch_for_waste(reply, request.stop)
        return reply

    def _watch_for_waste(self, reply: Reply, stop: tuple[str, ...]) -> None:
        if reply.finish_reason == "length" and _is_plain(reply) and first_stop(reply.text, stop) is not None:
            self._wasted += 1
            if self._wasted == _WASTED_FOR_A_HINT:
                log.warning(
                    "Replies run past their stop strings to the output limit. If this model never thinks, the server "
                    "can stop there and save the time: add --cfg-options models.stop_at_server=True."
                )


def _is_plain(reply: Reply) -> bool:
    return not reply.reasoning and thought_apart(reply.text, cut_off=True)[1] is reply.text
