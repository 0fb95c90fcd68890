"""`load`: no garbage, loops or drift under concurrency."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.replies import Reply
from ...models.engine.faults import Cause, Fault
from .. import baseline
from ..divergence import divergence, has_logprobs, shown
from ..finding import Example, Finding, quoted
from ..noise import opening
from ..prompts import VARIED
from ..server import Server, generated, is_garbled

_MOST_DRIFT = 0.03  # KL. Batching moves a healthy GPU server's numbers, but by less than 4-bit weights do
_CLEARLY = 3  # times its own noise
_FIX = "Try without prefix caching, speculative decoding, a quantised KV cache and graph capture, one at a time."


async def check(server: Server) -> Finding:
    at_once = baseline.concurrency(server)
    if at_once == 1:
        return Finding("skipped", "The batch size is 1.", "Give a larger one with --batch-size.")
    count = max(at_once, baseline.LOADED_PROMPTS)
    alone = await baseline.alone(server, min(count, len(VARIED)))
    probes = baseline.probes(server, "loaded", count)
    if 2 * len(garbled := [n for n, reply in enumerate(alone) if is_garbled(reply)]) > len(alone):
        evidence = f"{len(garbled)} of {len(alone)} replies are garbage or loops, even one at a time."
        examples = [Example.of(probes[n], alone=alone[n]) for n in garbled]
        return Finding("fail", evidence, "Check the weights, their precision and the kernels.", examples)
    alone = [alone[n % len(alone)] for n in range(count)]
    try:
        loaded = await baseline.loaded(server, count, "loaded" if count == baseline.LOADED_PROMPTS else "crowded")
    except Fault as fault:
        if fault.cause is Cause.OVERLOADED:
            return Finding(
                "cannot measure", f"It does not take {at_once} at once: {fault.message}", "Set --batch-size."
            )
        evidence = f"Requests that work alone fail with {at_once} at once: {fault.message}"
        return Finding("fail", evidence, "Check the server's log and its memory.")
    if spoiled := _spoiled(alone, loaded):
        # Noise can tip a weak model into a loop on one prompt.
        spoiled = _spoiled(alone, await baseline.loaded(server, count, "loaded again")) | spoiled
        examples = [Example.of(probes[n], alone=alone[n], loaded=reply) for n, reply in spoiled.items()]
        evidence = (
            f"With {at_once} at once, {len(spoiled)} of {count} prompts got garbage or a loop that they do not get "
            f"alone, such as {quoted(generated(next(iter(spoiled.values()))))}."
        )
        return Finding("fail" if len(spoiled) > 1 else "cannot measure", evidence, _FIX, examples)
    measure = _drift_in_probabilities if has_logprobs(alone) and has_logprobs(loaded) else _drift_in_text
    drifts, evidence = await measure(server, alone, loaded)
    if drifts:
        examples = [Example.of(probes[n], alone=alone[n], loaded=loaded[n]) for n in _parted_early(alone, loaded)]
        return Finding("fail", f"Replies drift with {at_once} at once: {evidence}.", _FIX, examples)
    return Finding("pass", f"No garbage, loops or drift with {at_once} at once: {evidence}.")


def _spoiled(alone: Sequence[Reply], loaded: Sequence[Reply]) -> dict[int, Reply]:
    return {n: reply for n, reply in enumerate(loaded) if is_garbled(reply) and not is_garbled(alone[n])}


async def _alone_again(server: Server) -> list[Reply]:
    return await baseline.alone(server, baseline.LOADED_PROMPTS, "alone again")


async def _drift_in_probabilities(server: Server, alone: list[Reply], loaded: list[Reply]) -> tuple[bool, str]:
    drift = divergence(alone, loaded)
    if not drift.interval:
        return await _drift_in_text(server, alone, loaded)
    evidence = f"KL from the same replies alone is {shown(drift)}"
    if drift.interval[0] <= _MOST_DRIFT:
        return False, evidence
    noise = divergence(alone, await _alone_again(server)).kl or 0
    return drift.interval[0] > _CLEARLY * noise, f"{evidence}, and {noise:.2g} between two runs alone"


async def _drift_in_text(server: Server, alone: list[Reply], loaded: list[Reply]) -> tuple[bool, str]:
    parted = len(_parted_early(alone, loaded))
    evidence = f"{parted} of {len(loaded)} replies begin otherwise than alone (there are no log-probabilities)"
    if 2 * parted < len(loaded):
        return False, evidence
    again = await _alone_again(server)
    noise = len(_parted_early(alone, again))
    drifts = parted / len(loaded) > _CLEARLY * (noise + 1) / len(again)
    return drifts, f"{evidence}, and {noise} of {len(again)} between two runs alone"


def _parted_early(first: Sequence[Reply], second: Sequence[Reply]) -> list[int]:
    pairs = enumerate(zip(first, second, strict=False))
    return [n for n, (one, other) in pairs if opening(one) != opening(other)]
