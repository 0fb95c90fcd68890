"""Tells a real difference between two ways of asking from a server's run-to-run noise."""

from __future__ import annotations

from typing import Literal

from ..core.replies import Reply
from ..core.tools import arguments_of
from .server import Server, generated, thought_was_in_text
from .store import Probe

# If the two ways are alike, the chance that one repeats itself so often and the other never matches is at most 1/4096.
ROUNDS = 6
Outcome = Literal["same", "different", "noisy"]


def essence(reply: Reply) -> dict[str, object]:
    """What has to agree. Parsers differ on blank ends, half a character, and where an unfinished thought goes."""
    if reply.finish_reason == "length":
        return {"text": generated(reply).strip().rstrip("\ufffd").rstrip(), "finish reason": "length"}
    calls = [(call.name, arguments_of(call) or call.arguments) for call in reply.message.tool_calls]
    return {
        "text": reply.text.strip(),
        "reasoning": reply.reasoning.strip(),
        "place of the reasoning": thought_was_in_text(reply),
        "tool calls": calls,
        "finish reason": reply.finish_reason,
    }


def what_differs(first: Reply, second: Reply) -> str:
    ours, theirs = essence(first), essence(second)
    return " and ".join(name for name, value in ours.items() if theirs.get(name, value) != value)


async def compare(server: Server, usual: Probe, other: Probe) -> Outcome:
    """Asks both again for as long as they look different. On a healthy server that is seldom more than once."""
    expected = essence(await server.ask(usual))
    if essence(await server.ask(other)) == expected:
        return "same"
    for number in range(1, ROUNDS):
        repeated = essence(await server.ask(usual.again(number)))
        if essence(await server.ask(other.again(number))) in (expected, repeated):
            return "same"
        if repeated != expected:
            return "noisy"
    return "different"
