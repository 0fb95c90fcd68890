"""`context`: a planted fact is recalled at rising lengths up to the stated context, and prompts are not cut."""

from __future__ import annotations

from itertools import cycle

from ...core.replies import Reply
from ...models.engine.faults import Cause, Fault
from ..finding import Example, Finding, quoted
from ..prompts import FILLER, PASSWORDS, planted
from ..server import Server, generated, is_garbled
from ..store import Probe

_ANSWER = 16  # tokens
_FIRST_LENGTH, _GROWTH = 1024, 4
_FULL = 0.95  # of the stated context
_UNCUT = 0.9  # of the expected count
_FIX_SIZE = "Start the server with a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), or fewer slots that share it."
_FIX_GARBAGE = "Check the RoPE scaling, the sliding window, chunked prefill and the KV cache's type."


def _probe(server: Server, blocks: int, password: str) -> Probe:
    limit = server.room_for(_ANSWER)
    if stated := server.entry.model.context_size:
        limit = min(limit, max(_ANSWER, stated // 4))
    return Probe(f"context/{blocks}", planted(password, blocks), limit, server.plain)


def _lengths(top: int | None, budget: int) -> list[int]:
    """Rising fourfold to `top`, or as near as the budget reaches."""
    lengths: list[int] = []
    length = _FIRST_LENGTH
    while True:
        last = min(top or budget, budget - sum(lengths))
        if last < 2 * length:
            return [*lengths, last] if last > max(lengths, default=0) else lengths
        lengths.append(length)
        length *= _GROWTH


async def check(server: Server, budget: int) -> Finding:
    stated, passwords = server.entry.model.context_size, cycle(PASSWORDS)
    asked: list[tuple[int, Probe, Reply, bool]] = []

    async def ask(blocks: int, expected: int) -> Reply:
        probe = _probe(server, blocks, password := next(passwords))
        try:
            reply = await server.ask(probe)
        except Fault as fault:
            if fault.cause is Cause.OVERLOADED:
                raise
            reply = Reply(rejected=fault.cause.value, error=fault.message)  # not every server says why
        asked.append((reply.usage.input_tokens or expected, probe, reply, password in generated(reply).lower()))
        return reply

    # Two short prompts show how many tokens each block of filler adds.
    estimate = len(FILLER) // 4
    short = [await ask(blocks, blocks * estimate) for blocks in (1, 2)]
    if rejected := next((reply for reply in short if reply.rejected), None):
        return Finding("cannot measure", f"Even a short prompt is rejected: {rejected.error}", _FIX_SIZE)
    one, two = (reply.usage.input_tokens or 0 for reply in short)
    counted = two > one > 0
    step, overhead = (two - one, 2 * one - two) if counted else (estimate, estimate)
    top = int(_FULL * stated) - asked[0][1].max_out_len if stated else None
    needed = sum(_lengths(top, 2 * top)) + 4 * estimate if top else 0
    reach = f"the server states {stated:,}" if stated else "the server states no context"
    for length in _lengths(top, budget - asked[0][0] - asked[1][0]):
        if (blocks := (length - overhead) // step) <= 2:
            continue
        expected = overhead + blocks * step
        reply = await ask(blocks, expected)
        read, probe, _, _ = asked[-1]
        examples = [Example.of(probe, reply=reply)]
        if counted and read < _UNCUT * expected:
            evidence = f"Prompts are cut: the server read {read:,} tokens of about {expected:,}, and {reach}."
            return Finding("fail", evidence, _FIX_SIZE, examples)
        if reply.rejected and stated and counted:
            evidence = f"A prompt of about {expected:,} tokens is rejected, though {reach}: {reply.error}"
            return Finding("fail", evidence, _FIX_SIZE, examples)
        if reply.rejected:
            reach = f"it rejects about {expected:,}"
            asked.pop()
            break
        if is_garbled(reply) and not any(map(is_garbled, short)):
            evidence = f"At {read:,} tokens the reply is garbage, {quoted(generated(reply))}; short prompts are fine."
            return Finding("fail", evidence, _FIX_GARBAGE, examples)
    if needed > budget:
        reach += f", which --context-budget {needed} would reach"
    return _recall(asked, reach, counted)


def _recall(asked: list[tuple[int, Probe, Reply, bool]], reach: str, counted: bool) -> Finding:
    figures = {"lengths": [{"tokens": tokens, "recalled": recalled} for tokens, _, _, recalled in asked]}
    tried = f"up to {asked[-1][0]:,} tokens ({reach})"
    if not (missed := [(tokens, probe, reply) for tokens, probe, reply, recalled in asked if not recalled]):
        return Finding("pass", f"A planted fact was recalled at {len(asked)} lengths {tried}.", figures=figures)
    uncut = f"No prompt was cut {tried}" if counted else f"The server does not count prompt tokens, tried {tried}"
    evidence = (
        f"{uncut}, but the planted fact was missed at {' and '.join(f'{tokens:,}' for tokens, _, _ in missed)} "
        "tokens. A weak model does that too."
    )
    examples = [Example.of(probe, reply=reply) for _, probe, reply in missed]
    return Finding("cannot measure", evidence, f"If this model should manage it: {_FIX_GARBAGE}", examples, figures)
