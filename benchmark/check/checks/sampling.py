"""`sampling`: temperature, seed and the output limit are honoured, and no hidden penalty moves a greedy choice."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from ...core.replies import Reply, TokenLogprob
from ...models.engine.faults import Fault
from ..divergence import has_logprobs, name_of, probabilities
from ..finding import Example, Finding, combined, quoted
from ..noise import ROUNDS, compare, opening
from ..prompts import ENDLESS, OPEN_ENDED, REPETITIVE
from ..server import Server, generated, is_refusal
from ..store import Probe

_TIE = 0.02  # nats
_BEYOND_CHANCE = math.log(1e-6)
_SEEDS, _MOST_BY_CHANCE = 4, 2
_LIMIT = 16  # the least that the Responses API takes
_LIMIT_SLACK, _MOST_CHARACTERS_A_TOKEN = 2, 16
_FIX_PENALTY = (
    "Set the server's default penalties to neutral (llama-server: --repeat-penalty 1; Ollama: PARAMETER "
    "repeat_penalty 1; vLLM: --generation-config vllm)."
)
_FIX_OVERRIDE = "Look for a server setting or a proxy that drops or overrides `{}`."


async def check(server: Server) -> Finding:
    parts = [await _output_limit(server)]
    if not server.greedy:
        return combined([*parts, Finding("skipped", "The server takes no temperature.")])
    parts += [await _greedy_choice(server), temperature := await _temperature(server)]
    if temperature.status == "pass":
        parts.append(await _seed(server))
    return combined(parts)


async def _output_limit(server: Server) -> Finding:
    probes = [Probe(f"limit/{n}", prompt, _LIMIT, server.greedy) for n, prompt in enumerate(ENDLESS)]
    replies = await server.ask_all(probes)
    examples = [Example.of(probe, reply=reply) for probe, reply in zip(probes, replies, strict=True)]
    lengths = [reply.usage.output_tokens or len(generated(reply)) // _MOST_CHARACTERS_A_TOKEN for reply in replies]
    if max(lengths) > _LIMIT + _LIMIT_SLACK:
        evidence = f"The output limit is ignored: a reply limited to {_LIMIT} tokens has {max(lengths)} or more."
        return Finding("fail", evidence, "Set the model's `limit_key` to the name that the server reads.", examples)
    counted = [reply.usage.output_tokens or _LIMIT for reply in replies if reply.finish_reason == "length"]
    if counted and max(counted) < _LIMIT - _LIMIT_SLACK and not server.thinks:  # a thought may go uncounted
        evidence = f"The output limit is lowered: replies limited to {_LIMIT} tokens were cut after {max(counted)}."
        return Finding("fail", evidence, "Raise the server's own limit on output.", examples)
    if all(reply.usage.output_tokens == _LIMIT and reply.finish_reason == "stop" for reply in replies):
        evidence = "Replies that the output limit cut have the finish reason `stop`, so they would pass as whole."
        return Finding("fail", evidence, _FIX_OVERRIDE.format("finish_reason"), examples)
    return Finding("pass", f"An output limit of {_LIMIT} tokens is honoured.")


def _readable(reply: Reply) -> Iterator[TokenLogprob]:
    """The positions whose choice can be held against their list. An ignored end of turn is for `stopping`."""
    return (each for each in reply.logprobs if probabilities(each) and name_of(each.likeliest[0]))


def _passed_over(reply: Reply) -> list[tuple[str, str]]:
    """Each likeliest token that was not chosen, and the one that was."""
    return [
        (entry.likeliest[0], entry.token)
        for entry in _readable(reply)
        if entry.token.isascii() and entry.likeliest[1] - (entry.logprob or 0) > _TIE
    ]


async def _greedy_choice(server: Server) -> Finding:
    """A list and its choice come from one forward pass, so noise cannot set them apart."""
    parameters = server.greedy | server.logprobs
    probes = [Probe(f"unpenalised/{n}", prompt, server.span, parameters) for n, prompt in enumerate(REPETITIVE)]
    replies = await server.ask_all(probes)
    if not has_logprobs(replies):
        return await _greedy_text(server, probes)
    moved = {n: missed for n, reply in enumerate(replies) if (missed := _passed_over(reply))}
    count, positions = sum(map(len, moved.values())), sum(len(list(_readable(reply))) for reply in replies)
    if not moved:
        return Finding("pass", f"At temperature 0, all {positions} choices were the likeliest token.")
    likeliest, chosen = next(iter(moved.values()))[0]
    evidence = (
        f"at temperature 0, {count} of {positions} choices were not the likeliest token, such as {quoted(chosen)} "
        f"for {quoted(likeliest)}."
    )
    examples = [Example.of(probes[n], reply=replies[n]) for n in moved]
    again = await server.ask_all(probes[n].again("again") for n in moved)
    repeated = sum(_passed_over(reply)[:1] == missed[:1] for reply, missed in zip(again, moved.values(), strict=True))
    if 2 * repeated >= len(moved):
        return Finding("fail", f"A hidden repeat penalty or bias is at work: {evidence}", _FIX_PENALTY, examples)
    if count == 1:
        return Finding("cannot measure", f"Once, and not again: {evidence}", examples=examples)
    return Finding("fail", f"The server samples: {evidence}", _FIX_OVERRIDE.format("temperature"), examples)


async def _greedy_replies(server: Server) -> tuple[Probe, list[Reply]]:
    probe = Probe("greedy", OPEN_ENDED, _sample_limit(server), server.greedy)
    return probe, await server.ask_all(probe.again(n) for n in range(ROUNDS))


async def _greedy_text(server: Server, probes: Sequence[Probe]) -> Finding:
    """What can be seen without log-probabilities. Noise tips a near tie, and does not find a new opening each time."""
    greedy, replies = await _greedy_replies(server)
    if len(openings := set(map(opening, replies))) >= ROUNDS - 1:
        evidence = f"The server samples: at temperature 0, {ROUNDS} replies began in {len(openings)} different ways."
        examples = [Example.of(greedy, first=replies[0], second=replies[1])]
        return Finding("fail", evidence, _FIX_OVERRIDE.format("temperature"), examples)
    for probe in probes if server.neutral else ():
        neutral = probe.again("neutral", parameters=probe.parameters | server.neutral)
        if (await compare(server, probe, neutral)).differences:
            example = Example.of(probe, default=await server.ask(probe), neutral=await server.ask(neutral))
            evidence = "A hidden repeat penalty is at work: sending neutral penalties changes a greedy reply."
            return Finding("fail", evidence, _FIX_PENALTY, [example])
    return Finding("skipped", "With no log-probabilities, a penalty that requests cannot turn off would go unseen.")


def _sample_limit(server: Server) -> int:
    return server.span if server.thinks else _LIMIT


def _sampled(server: Server, seeds: range, temperature: float = 1.0) -> list[Probe]:
    limit = _sample_limit(server)
    parameters = {"temperature": temperature} | server.logprobs
    return [
        Probe(f"sampled/{temperature}/{n}", OPEN_ENDED, limit, parameters | ({"seed": n + 1} if server.seed else {}))
        for n in seeds
    ]


async def _temperature(server: Server) -> Finding:
    for temperature in (1.0, 1.8):  # a confident model needs more heat
        probes = _sampled(server, range(_SEEDS), temperature)
        try:
            replies = await server.ask_all(probes)
        except Fault as fault:
            if not is_refusal(fault):
                raise
            return Finding("cannot measure", f"The server refuses temperature {temperature}: {fault.message}")
        measurable = has_logprobs(replies)
        if any(map(_passed_over, replies)) if measurable else len(set(map(generated, replies))) > 1:
            return Finding("pass", "Temperature makes replies vary.")
    examples = [Example.of(probes[0], first=replies[0], second=replies[1])]
    evidence = f"{2 * _SEEDS} replies at temperatures of 1 and {temperature} were all greedy."
    if measurable and sum(each.likeliest[1] for reply in replies for each in _readable(reply)) > _BEYOND_CHANCE:
        return Finding("cannot measure", f"{evidence} The model is so sure that this may be chance.", "", examples)
    fix = _FIX_OVERRIDE.format("temperature") + " A default `top_k` of 1 does the same."
    return Finding("fail", f"Temperature is ignored: {evidence}", fix, examples)


async def _seed(server: Server) -> Finding:
    """Noise may part two replies with one seed, but later than replies with different seeds part."""
    if not server.seed:
        return Finding("skipped", "The server takes no seed.")
    for count in (_SEEDS, 3 * _SEEDS):
        probes = _sampled(server, range(count))
        replies = await server.ask_all(probes)
        texts = list(map(generated, replies))
        twins = await server.ask_all(probe.again("again") for probe in probes)
        kept = sum(_is_closest(generated(twin), n, texts) for n, twin in enumerate(twins))
        if 2 * kept > count and len(set(texts)) > 1:
            return Finding("pass", f"A seed led back to its reply in {kept} of {count} tries.")
    fix, examples = _FIX_OVERRIDE.format("seed"), [Example.of(probes[0], first=replies[0], second=twins[0])]
    if len(set(texts)) == 1 and any(map(_passed_over, replies)):
        return Finding("fail", f"The seed is fixed: {count} different seeds gave one sampled reply.", fix, examples)
    if 2 * len(set(texts)) <= count:
        return Finding("skipped", "Replies vary too little to show whether a seed is honoured.")
    evidence = f"A seed led back to its reply in {kept} of {count} tries"
    _, steady = await _greedy_replies(server)
    if kept > _MOST_BY_CHANCE or len(set(map(generated, steady))) > 1:
        return Finding("skipped", f"{evidence}, which the server's noise may explain.")
    return Finding("fail", f"The seed is ignored. {evidence}, though greedy replies repeat.", fix, examples)


def _is_closest(twin: str, own: int, texts: Sequence[str]) -> bool:
    """Whether a reply is more like the earlier one with its seed than like any with another."""
    shared = [len(commonprefix([twin, text])) for text in texts]  # noqa: RUF071
    return twin == texts[own] or shared[own] > max(shared[:own] + shared[own + 1 :])
