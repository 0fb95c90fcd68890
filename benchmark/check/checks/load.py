"""`load`: no garbage, loops or drift under concurrency."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.replies import Reply
from ...models.engine.faults import Cause, Fault
from .. import baseline
from ..divergence import MOST_UNSEEN, divergence, has_logprobs, parted_unseen, shown
from ..finding import Example, Finding, quoted
from ..noise import opening
from ..prompts import VARIED
from ..server import Server, generated, is_garbled
from ..store import Probe

_MOST_DRIFT = 0.03  # KL. Batching moves a healthy GPU server's numbers, but by less than 4-bit weights do
_BEYOND_NOISE = 2  # KL at one position
_CLEARLY = 3  # times its own noise
_FIX = "Try without prefix caching, speculative decoding, a quantised KV cache and graph capture, one at a time."
_FIX_ALONE = "Check the weights, their precision, the tokenizer and the kernels."
Drift = tuple[list[int], str]  # the replies that show it, if there is any, and the evidence


async def check(server: Server) -> Finding:
    at_once = baseline.concurrency(server)
    if at_once == 1:
        return Finding("skipped", "The batch size is 1.", "Give a larger one with --batch-size.")
    count = max(at_once, baseline.LOADED_PROMPTS)
    alone = await baseline.alone(server, min(count, len(VARIED)))
    probes = baseline.probes(server, "loaded", count)
    if (unwell := _garbage_alone(probes, alone)) and unwell.status == "fail":
        return unwell
    alone = [alone[n % len(alone)] for n in range(count)]
    errors_before = server.activity.errors
    try:
        loaded = await baseline.loaded(server, count, "loaded" if count == baseline.LOADED_PROMPTS else "crowded")
    except Fault as fault:
        if fault.cause is Cause.OVERLOADED:
            return Finding(
                "cannot measure", f"It does not take {at_once} at once: {fault.message}", "Set --batch-size."
            )
        return _failing(at_once, fault.message)
    retried = server.activity.errors - errors_before
    if rejected := [reply for n, reply in enumerate(loaded) if reply.rejected and not alone[n].rejected]:
        return _failing(at_once, rejected[0].error)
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
    drifted, evidence = await measure(server, alone, loaded)
    if drifted:
        examples = [Example.of(probes[n], alone=alone[n], loaded=loaded[n]) for n in drifted]
        return Finding("fail", f"Replies drift with {at_once} at once: {evidence}.", _FIX, examples)
    evidence = f"No garbage, loops or drift with {at_once} sent at once: {evidence}."
    if retried:
        evidence += f" Fewer may have run together: {retried} attempts got an error, and were repeated."
    return unwell or Finding("pass", evidence)


def _garbage_alone(probes: Sequence[Probe], alone: Sequence[Reply]) -> Finding | None:
    garbled = [Example.of(probes[n], alone=reply) for n, reply in enumerate(alone) if is_garbled(reply)]
    evidence = f"{len(garbled)} of {len(alone)} replies are garbage or loops, even one at a time."
    if 2 * len(garbled) > len(alone):
        return Finding("fail", evidence, _FIX_ALONE, garbled)
    if 4 * len(garbled) >= len(alone):
        return Finding("cannot measure", f"{evidence} A weak model loops too.", _FIX_ALONE, garbled)
    return None


def _failing(at_once: int, message: str | None) -> Finding:
    evidence = f"Requests that work alone fail with {at_once} at once: {message}"
    return Finding("fail", evidence, "Check the server's log and its memory.")


def _spoiled(alone: Sequence[Reply], loaded: Sequence[Reply]) -> dict[int, Reply]:
    return {n: reply for n, reply in enumerate(loaded) if is_garbled(reply) and not is_garbled(alone[n])}


async def _alone_again(server: Server) -> list[Reply]:
    return await baseline.alone(server, baseline.LOADED_PROMPTS, "alone again")


async def _drift_in_probabilities(server: Server, alone: list[Reply], loaded: list[Reply]) -> Drift:
    drift = divergence(alone, loaded)
    if not drift.interval:
        return await _drift_in_text(server, alone, loaded)
    evidence = f"KL from the same replies alone is {shown(drift)}"
    if drift.interval[0] > _MOST_DRIFT:
        noise = divergence(alone, await _alone_again(server)).kl or 0
        evidence += f", and {noise:.2g} between two runs alone"
        if drift.interval[0] > _CLEARLY * noise:
            return drift.prompts_above(_MOST_DRIFT), evidence
    if (strays := _strays(alone, loaded)) and not _strays(alone, await _alone_again(server)):
        return strays, f"{len(strays)} of {len(loaded)} end early, or go on as they hardly could alone"
    return [], evidence


def _strays(alone: list[Reply], others: list[Reply]) -> list[int]:
    """A fault that hits a few replies hard, such as another request's tokens, hardly moves the mean."""
    far, unseen = divergence(alone, others).prompts_above(_BEYOND_NOISE), parted_unseen(alone, others)
    return sorted({*(far if len(far) > 1 else ()), *(unseen if len(unseen) > MOST_UNSEEN else ())})


async def _drift_in_text(server: Server, alone: list[Reply], loaded: list[Reply]) -> Drift:
    parted = _parted_early(alone, loaded)
    evidence = f"{len(parted)} of {len(loaded)} replies begin otherwise than alone (there are no log-probabilities)"
    if 2 * len(parted) < len(loaded):
        return [], evidence
    again = await _alone_again(server)
    noise = len(_parted_early(alone, again))
    drifts = len(parted) / len(loaded) > _CLEARLY * (noise + 1) / len(again)
    return parted if drifts else [], f"{evidence}, and {noise} of {len(again)} between two runs alone"


def _parted_early(first: Sequence[Reply], second: Sequence[Reply]) -> list[int]:
    pairs = enumerate(zip(first, second, strict=False))
    return [n for n, (one, other) in pairs if opening(one) != opening(other)]
