"""`streaming`: streamed and whole replies agree."""

from __future__ import annotations

from collections.abc import Sequence

from ...models.engine.faults import Cause, Fault
from ..finding import Example, Finding
from ..noise import ROUNDS, compare
from ..prompts import STREAMED
from ..server import SHORT_REPLY, Server, is_refusal
from ..store import Probe

_BRIEF = 3  # tokens, which leave noise little room
_FIX = "Check the server's streaming parsers and any proxy in front of it. Until then, leave `stream` off."


async def check(server: Server) -> Finding:
    # The first may end, so that its answer and finish reason are compared too.
    limits = [server.room_for(SHORT_REPLY), *[server.span] * (len(STREAMED) - 1)]
    probes = [Probe(f"whole/{n}", *each, server.plain) for n, each in enumerate(zip(STREAMED, limits, strict=True))]
    return await streamed_alike(server, probes, _FIX)


async def streamed_alike(server: Server, probes: Sequence[Probe], fix: str) -> Finding:
    if not server.can_stream:
        return Finding("skipped", "This model's class cannot be told to stream.")
    same = 0
    for probe in probes:
        await server.ask(probe)
        twin = probe.again("streamed", stream=True)
        try:
            await server.ask(twin)
        except Fault as fault:
            if is_refusal(fault):
                return Finding("skipped", f"The server refuses to stream it: {fault.message}")
            if fault.cause is Cause.OVERLOADED:
                raise
            return Finding("fail", f"A request that works whole fails when it is streamed: {fault.message}", fix)
        outcome = await compare(server, probe, twin)
        if not outcome.differences and not outcome.text_matched:
            probe, twin = (each.again("brief", max_out_len=_BRIEF) for each in (probe, twin))
            try:
                outcome = await compare(server, probe, twin)
            except Fault as fault:
                if not is_refusal(fault):  # the Responses API takes no limit so low
                    raise
        if outcome.differences:
            example = Example.of(probe, whole=await server.ask(probe), streamed=await server.ask(twin))
            evidence = (
                f"A streamed reply differed from the whole one in its {' and '.join(outcome.differences)}, {ROUNDS} "
                "times in a row, while the whole one did not vary."
            )
            return Finding("fail", evidence, fix, [example])
        same += outcome.text_matched
    if not same:
        return Finding("cannot measure", "Whole replies vary too much from run to run to hold streamed ones to them.")
    noisy = "; the rest vary from run to run anyway" if same < len(probes) else ""
    return Finding("pass", f"{same} of {len(probes)} replies were the same streamed and whole{noisy}.")
