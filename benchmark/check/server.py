"""A server under examination: asks it probes through the engine, once each, and learns what it takes."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from dataclasses import replace
from time import perf_counter
from typing import Any

from msgspec import structs

from ..core.messages import Prompt, prompt_text
from ..core.replies import Reply, Request, Timing
from ..grading.degenerate import is_loop
from ..models.base import Backend
from ..models.engine.client import Activity, Client, with_reasoning_apart
from ..models.engine.faults import Cause, Fault
from ..models.engine.lanes import work_through
from ..models.entry import ModelEntry
from ..models.protocols.service import ServiceModel
from .prompts import ONE_WORD, PUZZLES
from .store import Probe, Record

TOP_LOGPROBS = 20  # the most that vLLM, Ollama and OpenAI give
SHORT_REPLY, LONG_REPLY, WHOLE_THOUGHT = 48, 768, 2048  # output limits
_SPAN, _SPAN_OF_A_THOUGHT = 24, 144  # enough tokens to compare; a thought spends its first on a stock opening
# Servers know the same penalty by different names, and strict ones refuse the names that they do not know.
_NEUTRAL_PENALTIES = (
    {"frequency_penalty": 0, "presence_penalty": 0},
    {"repetition_penalty": 1},
    {"repeat_penalty": 1, "dry_multiplier": 0},
)
_THOUGHT_IN_TEXT = "thought_in_text"
_SIGNS_FOR_UNDECODED = 3


class Down(Exception):
    """The server answers nothing, so no check can go on."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def is_refusal(fault: Fault, *features: str) -> bool:
    """Whether the server declines what was asked. Some answer 500 to a feature that they lack, and name it."""
    return fault.cause in (Cause.REFUSED, Cause.FATAL) or any(name in fault.message for name in features)


def thought_was_in_text(reply: Reply) -> bool:
    return _THOUGHT_IN_TEXT in (reply.notes or ())


def generated(reply: Reply) -> str:
    return reply.reasoning + reply.text


def is_undecoded(reply: Reply) -> bool:
    """Whether it has a vocabulary's signs for white space in place of any real spaces."""
    text = generated(reply).strip()
    return " " not in text and sum(map(text.count, "ĠĊ▁")) >= _SIGNS_FOR_UNDECODED


def is_garbled(reply: Reply) -> bool:
    text = generated(reply).strip()
    return is_undecoded(reply) or is_loop(text) or 2 * text.count("\ufffd") > max(len(text), _SPAN // 2)


class _Watched:
    """Notes a thought that the server left in the text, before the engine takes it out."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def send(self, request: Request, timing: Timing) -> Reply:
        reply = await self._backend.send(request, timing)
        return reply if with_reasoning_apart(reply) is reply else reply.with_notes(**{_THOUGHT_IN_TEXT: True})


class Server:
    def __init__(self, entry: ModelEntry, record: Record) -> None:
        self.entry, self.record = entry, record
        self.activity = Activity(entry.abbr)
        self.chat = entry.model.chat
        self.thinks = entry.policy.thinks_first
        # The parameters for each purpose, as far as the server takes them.
        self.greedy: dict[str, Any] = {}
        self.logprobs: dict[str, Any] = {}
        self.neutral: dict[str, Any] = {}
        self.seed: dict[str, Any] = {}
        self._backends: dict[bool, Backend] = {}  # by whether it streams

    @property
    def can_stream(self) -> bool:
        return True in self._backends

    @property
    def plain(self) -> dict[str, Any]:
        """The parameters for the model's own likeliest reply."""
        return self.greedy | self.neutral

    @property
    def span(self) -> int:
        """The output limit of a reply that is only compared with another."""
        return _SPAN_OF_A_THOUGHT if self.thinks else _SPAN

    def room_for(self, tokens: int) -> int:
        """The output limit of a reply that has to reach its answer."""
        return tokens + WHOLE_THOUGHT if self.thinks else tokens

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        self.activity.started = perf_counter()
        async with AsyncExitStack() as stack:
            for stream in (False, True):
                model = copy(self.entry.model)
                if isinstance(model, ServiceModel):
                    model.stream = stream
                elif stream:
                    break
                self._backends[stream] = _Watched(await stack.enter_async_context(model.connect()))
            yield
        self.activity.ended = perf_counter()

    async def ask(self, probe: Probe) -> Reply:
        return (await self.ask_all([probe]))[0]

    async def ask_all(self, probes: Iterable[Probe], at_once: int = 1) -> list[Reply]:
        """All are streamed, or none. A `Fault` is about what was asked: the server still answers a plain request."""
        probes = list(probes)
        missing = [probe for probe in probes if not self.record.reply_to(probe)]
        if missing and (fault := await self._send(missing, at_once)):
            if lasting := await self._send([Probe(f"alive/{len(self.record.replies)}", ONE_WORD[0], _SPAN)], 1):
                raise Down(lasting)
            raise fault
        return [reply for probe in probes if (reply := self.record.reply_to(probe))]

    async def _send(self, probes: Sequence[Probe], at_once: int) -> Fault | None:
        # A client of their own, since one stops for good when a parameter is refused.
        entry = replace(self.entry, policy=structs.replace(self.entry.policy, batch_size=at_once))
        client = Client(entry, self._backends[probes[0].stream], self.activity)

        async def send(probe: Probe) -> None:
            prompt: Prompt = probe.prompt if self.chat else prompt_text(probe.prompt)
            request = Request(prompt, probe.max_out_len, parameters=probe.parameters)
            self.record.add(probe, await client.ask(request))
            self.activity.done += 1

        if rate := entry.policy.request_rate:  # a new client knows nothing of the last request
            await asyncio.sleep(1 / rate)
        self.activity.total = self.activity.done + len(probes)
        failed = await work_through(client, probes, send)
        self.activity.total, self.activity.failed, self.activity.in_flight = self.activity.done, 0, 0
        return client.stopped_by or (failed[0][1] if failed else None)

    async def learn_parameters(self) -> None:
        """Finds which parameters it takes. Most servers take all, and that costs one request."""
        logprobs = [
            {"logprobs": True, "top_logprobs": count} if self.chat else {"logprobs": count}
            for count in (TOP_LOGPROBS, 5)
        ]
        groups: list[tuple[dict[str, Any], dict[str, Any]]] = [
            (self.greedy, {"temperature": 0}),
            (self.seed, {"seed": 1}),
            *((self.neutral, penalties) for penalties in _NEUTRAL_PENALTIES),
            *((self.logprobs, each) for each in logprobs),
        ]
        # A lenient server accepts a parameter that its API does not have, and is right to ignore it.
        groups = [each for each in groups if each[1].keys().isdisjoint(self.entry.model.lacks_parameters)]
        takes_all = await self._takes({name: value for _, group in groups[:-1] for name, value in group.items()})
        for taken, group in groups:
            if taken.keys().isdisjoint(group) and (takes_all or await self._takes(group)):
                taken.update(group)

    async def _takes(self, parameters: dict[str, Any]) -> bool:
        name = ",".join(f"{name}={value}" for name, value in parameters.items())
        try:
            await self.ask(Probe(f"takes/{name}", ONE_WORD[0], _SPAN, parameters))
        except Fault as fault:
            if is_refusal(fault, *parameters):
                return False
            raise
        return True

    async def first_replies(self) -> list[Reply]:
        """To a one-word question; and again with more room if it was cut, since only its end may show a thought."""
        first = Probe("short/0", ONE_WORD[0], SHORT_REPLY, self.plain | self.logprobs)
        replies = [await self.ask(first)]
        if replies[0].finish_reason == "length" and replies[0].text and not replies[0].reasoning:
            replies.append(await self.ask(first.again("longer", max_out_len=LONG_REPLY, parameters=self.plain)))
        return replies

    async def learn_whether_it_thinks(self) -> None:
        """Some models think only when it is worth it."""
        for reply in (*await self.first_replies(), await self.ask(Probe("puzzle/0", PUZZLES[0], _SPAN, self.plain))):
            hidden = reply.finish_reason == "length" and not reply.text
            self.thinks |= bool(reply.reasoning.strip()) or hidden
