"""Lets only a reply that ended properly, at a limit or in a refusal pass as an answer."""

from __future__ import annotations

from collections.abc import Collection

from msgspec import structs

from ...core.endings import known_ending
from ...core.replies import Reply
from .faults import Cause, Unusable


def vetted(reply: Reply, accepted: Collection[str] = ()) -> Reply:
    """The reply, with our word for its ending. Where a protocol has no finish reason, a whole reply is proper."""
    reason = reply.finish_reason
    if reason == "stop" or not reason:
        return reply
    ending = "stop" if reason in accepted else known_ending(reason)
    if not ending:
        fix = "Check the server's log. If its replies are whole when they end so, add: "
        fix += f"--cfg-options 'models.accept_finish_reasons=[\"{reason}\"]'"
        raise Unusable(f"The reply ended with the finish reason `{reason}`", fix, reply)
    if ending == "content_filter":
        reply = structs.replace(reply, rejected=Cause.CONTENT_FILTER.value)
    if ending == reason:
        return reply
    return structs.replace(reply, finish_reason=ending).with_notes(service_finish_reason=reason)
