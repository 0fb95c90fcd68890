"""Tells a real difference between two ways of asking from a server's run-to-run noise."""

from __future__ import annotations

from msgspec import Struct

from ..core.replies import Reply
from ..core.tools import arguments_of
from .server import Server, generated, thought_was_in_text
from .store import Probe

# If the two ways are alike, the chance that one repeats itself so often and the other never matches is at most 1/4096.
ROUNDS = 6
_OPENING = 8  # characters


class Comparison(Struct, frozen=True):
    differences: list[str]  # the parts that one way always gave alike, and the other never so
    text_matched: bool  # at least once


def opening(reply: Reply) -> str:
    """The part of a greedy reply that noise seldom changes."""
    return generated(reply)[:_OPENING]


def _parts(reply: Reply) -> dict[str, object]:
    """What has to agree. Parsers differ on blank ends, half a character, and where an unfinished thought goes."""
    if reply.finish_reason == "length":
        return {"text": generated(reply).strip().rstrip("\ufffd").rstrip(), "finish reason": "length"}
    return {
        "text": reply.text.strip(),
        "reasoning": reply.reasoning.strip(),
        "place for reasoning": (bool(reply.reasoning.strip()), thought_was_in_text(reply)),
        "tool calls": [(call.name, arguments_of(call) or call.arguments) for call in reply.message.tool_calls],
        "finish reason": reply.finish_reason,
    }


async def compare(server: Server, usual: Probe, other: Probe) -> Comparison:
    """Asks both again for as long as a part looks different. On a healthy server that is seldom more than once."""
    expected, found = _parts(await server.ask(usual)), _parts(await server.ask(other))
    differences = [name for name, value in expected.items() if found.get(name, value) != value]
    matched = "text" not in differences
    for number in range(1, ROUNDS):
        if not differences:
            break
        repeated, found = _parts(await server.ask(usual.again(number))), _parts(await server.ask(other.again(number)))
        differences = [name for name in differences if repeated.get(name) == expected[name] != found.get(name)]
        matched |= found["text"] in (expected["text"], repeated["text"])
    return Comparison(differences, matched)
