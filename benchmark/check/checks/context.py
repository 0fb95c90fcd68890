"""`context`: a planted fact is recalled at rising lengths up to the stated context, and prompts are not cut."""

from __future__ import annotations

from itertools import cycle

from msgspec import Struct

from ...core.replies import Reply
from ...models.engine.faults import Cause, Fault
from ..finding import Example, Finding, quoted
from ..prompts import FILLER, PASSWORDS, planted
from ..server import Server, generated, is_garbled
from ..store import Probe

_ANSWER = 16  # tokens
_FIRST_LENGTH, _GROWTH = 1024, 4
_CALIBRATIONS, _SHORT_CONTROLS = 2, 6
_FULL = 0.95  # of the stated context
_UNCUT = 0.9  # of the expected count
_BLOCK = len(FILLER) // 4  # tokens, where the server does not count them
_FIX_SIZE = "Start the server with a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), or fewer slots that share it."
_FIX_ERROR = "Check the server's log. If its context is smaller than that, set the model's `context_size`."
_FIX_LONG = "Check the RoPE scaling, the sliding window, chunked prefill and the KV cache's type."


class _Trial(Struct, frozen=True):
    probe: Probe
    reply: Reply
    recalled: bool
    tokens: int  # of the whole prompt

    def failure(self, evidence: str, fix: str) -> Finding:
        return Finding("fail", evidence, fix, [Example.of(self.probe, reply=self.reply)])


def _lengths(top: int | None, budget: int) -> list[int]:
    """Rising fourfold to `top`, or as near as the budget reaches if the last has to be sent twice."""
    lengths: list[int] = []
    length = _FIRST_LENGTH
    while (last := min(top or budget, (budget - sum(lengths)) // 2)) >= 2 * length:
        lengths.append(length)
        length *= _GROWTH
    return [*lengths, last]


class _Recall:
    def __init__(self, server: Server) -> None:
        self.server, self.stated = server, server.entry.model.context_size
        self.limit = server.room_for(_ANSWER)
        if self.stated:
            self.limit = min(self.limit, max(_ANSWER, self.stated // 4))
        self.passwords = cycle(PASSWORDS)
        self.step, self.overhead, self.counted = _BLOCK, _BLOCK // 2, False
        self.reach = f"the server states {self.stated:,}" if self.stated else "the server states no context"

    async def ask(self, blocks: int, at_end: bool = False) -> _Trial:
        password = next(self.passwords)
        name = f"context/{blocks}/{password}/{'end' if at_end else 'start'}"
        probe = Probe(name, planted(password, blocks, at_end), self.limit, self.server.plain)
        try:
            reply = await self.server.ask(probe)
        except Fault as fault:
            if fault.cause in (Cause.OVERLOADED, Cause.STALLED):  # a busy or slow server is not a broken one
                raise
            reply = Reply(rejected=fault.cause.value, error=fault.message)  # not every server says why
        return _Trial(probe, reply, password in generated(reply).lower(), self.overhead + blocks * self.step)

    async def calibrate(self) -> list[_Trial]:
        """Two short prompts show how many tokens each block of filler adds."""
        short = [await self.ask(1), await self.ask(2)]
        one, two = (trial.reply.usage.input_tokens or 0 for trial in short)
        if not two > one > 0:
            return short
        self.step, self.overhead, self.counted = two - one, 2 * one - two, True
        return [_Trial(each.probe, each.reply, each.recalled, n) for each, n in zip(short, (one, two), strict=True)]

    async def fault_in(self, trial: _Trial, blocks: int, earlier: list[_Trial]) -> Finding | None:
        """Only what a weak model cannot be the cause of."""
        reply, size = trial.reply, f"about {trial.tokens:,} tokens"
        if reply.rejected:
            evidence = f"A prompt of {size} is rejected, though {self.reach}: {reply.error}"
            return trial.failure(evidence, _FIX_SIZE) if self.stated and self.counted else None
        if self.counted and (read := reply.usage.input_tokens or trial.tokens) < _UNCUT * trial.tokens:
            return trial.failure(f"Prompts are cut: the server read {read:,} of {size}, and {self.reach}.", _FIX_SIZE)
        if is_garbled(reply) and not any(is_garbled(each.reply) for each in earlier):
            evidence = f"At {size} the reply is garbage, {quoted(generated(reply))}. Shorter prompts are fine."
            return trial.failure(evidence, _FIX_LONG)
        if not trial.recalled and reply.text and all(each.recalled for each in earlier):
            control = await self.ask(blocks, at_end=True)
            if control.reply.text and not control.recalled and await self._is_reliable():
                evidence = f"At {size} a fact is missed even right before the question. Shorter prompts are fine."
                return control.failure(evidence, _FIX_LONG)
        return None

    async def _is_reliable(self) -> bool:
        """A weak model misses now and then at any length."""
        trials = [await self.ask(1, at_end=True) for _ in range(_SHORT_CONTROLS)]
        return all(trial.recalled for trial in trials)


async def check(server: Server, budget: int) -> Finding:
    recall = _Recall(server)
    trials = await recall.calibrate()
    if rejected := next((trial.reply for trial in trials if trial.reply.rejected), None):
        return Finding("cannot measure", f"Even a short prompt is rejected: {rejected.error}", _FIX_SIZE)
    spent = sum(trial.tokens for trial in trials) + _SHORT_CONTROLS * trials[0].tokens  # or set aside
    top = int(_FULL * recall.stated) - recall.limit if recall.stated else None
    for length in _lengths(top, budget - spent):
        if (blocks := (length - recall.overhead) // recall.step) <= 2:
            continue
        trial = await recall.ask(blocks)
        if fault := await recall.fault_in(trial, blocks, trials):
            return fault
        if trial.reply.rejected == Cause.TRANSIENT.value:  # which may be its way to refuse, or a crash
            evidence = f"A prompt of about {trial.tokens:,} tokens ends in a server error: {trial.reply.error}"
            return Finding("cannot measure", evidence, _FIX_ERROR)
        if trial.reply.rejected:
            return _conclusion(trials, f"it rejects about {trial.tokens:,}", recall.counted)
        trials.append(trial)
    needed = spent + sum(_lengths(top, 4 * top)) + top if top else 0
    further = f", which --context-budget {needed} would reach" if needed > budget else ""
    return _conclusion(trials, recall.reach + further, recall.counted)


def _conclusion(trials: list[_Trial], reach: str, counted: bool) -> Finding:
    figures = {"lengths": [{"tokens": trial.tokens, "recalled": trial.recalled} for trial in trials]}
    tried = f"up to {trials[-1].tokens:,} tokens ({reach})"
    missed, longer = [trial for trial in trials if not trial.recalled], trials[_CALIBRATIONS:]
    if all(trial.recalled for trial in longer or trials):  # a slip in a few lines says nothing of the context
        evidence = f"A planted fact was recalled at {len(trials) - len(missed)} of {len(trials)} lengths {tried}."
        return Finding("pass", evidence, figures=figures)
    evidence = (
        f"A planted fact was missed at {len(missed)} of {len(trials)} lengths {tried}, first at {missed[0].tokens:,}. "
        "A weak model does that too. "
    ) + ("No prompt was cut." if counted else "The server's token counts do not show whether prompts are cut.")
    examples = [Example.of(trial.probe, reply=trial.reply) for trial in missed]
    return Finding("cannot measure", evidence, _FIX_LONG, examples, figures)
