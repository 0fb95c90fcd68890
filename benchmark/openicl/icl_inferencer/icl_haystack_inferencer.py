"""Inference on prompts that are generated to a length in the model's own tokens."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from itertools import combinations
from typing import Any, NamedTuple, Protocol, runtime_checkable

from msgspec import structs

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.messages import Json, Prompt, prompt_text, text_size
from ...core.redaction import log
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Request, Send, Transcript
from ...models.base import Model
from ...models.engine.faults import Cause, Fault
from ...models.estimates import CHARACTERS_PER_TOKEN
from ..fitting import largest_fit
from ..prompter import Prompter
from .icl_cutting_inferencer import CountingInferencer

_PROBE_LIMIT = 16  # the least output limit that every service takes
_SEAM = 2  # a chat template's tokens may join with the text's
_SLACK, _SLACK_WHEN_ASKING = 0.001, 0.015
_FIRST_TOKENS = 500  # roughly, in the prompt from which a search sets out
_PLAINLY_LONGER = 1.05


class Haystack(Protocol):
    """One generated question. Its facts and its answer are the same at any size."""

    least: int

    def text(self, size: int) -> str: ...


@runtime_checkable
class MakesHaystacks(Protocol):
    """A dataset whose rows have a `task`, a `context_length`, and the `budget` of that which is kept for the reply."""

    def haystack(self, row: Row) -> Haystack: ...


class _HaystackQuestion(Question, frozen=True, kw_only=True):
    """Its `prompt` is the smallest one, so that it has a fingerprint without a tokenizer or a server."""

    model: Model
    row: Row
    least: int
    at_size: Callable[[int], Prompt]
    first_of_its_kind: Callable[[], _HaystackQuestion]

    @property
    def room(self) -> int:
        return int(self.row["context_length"] - self.row["budget"])

    def details(self) -> Json:
        return {name: value for name, value in self.row.items() if name not in ("idx", "subdivision", "lengths")}


class _Start(NamedTuple):
    size: int
    characters_per_token: float | None  # where tokens cannot be counted, and are estimated


class _ServerCuts(Exception):
    """Its count stops growing with the prompt, so a search by that count would never end."""


@ICL_INFERENCERS.register_module()
class HaystackInferencer(CountingInferencer):
    """Fills the template's `{input}` with the largest haystack that fits, the chat template included.

    Without a tokenizer, the count in the reply decides, and a prompt that missed its length is asked again.
    """

    def __init__(self, **keys: Any) -> None:
        super().__init__(**keys)
        self._template_tokens: dict[Model, int | None] = {}  # None where the server's counts are of no use
        self._starts: dict[tuple[Model, str, int], _Start] = {}
        self._measuring = asyncio.Lock()

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        return self._question(prompter, model, position, prompter.row(position))

    def _question(self, prompter: Prompter, model: Model, position: int, row: Row) -> _HaystackQuestion:
        if not isinstance(prompter.dataset, MakesHaystacks):
            raise ConfigError("HaystackInferencer needs a dataset that generates its prompts, such as ruler.")
        haystack = prompter.dataset.haystack(row)

        def at_size(size: int) -> Prompt:
            dialogue = prompter.template.render({"input": haystack.text(size)})
            return model.formatter.format(prompter.with_system_prompt(dialogue))

        return _HaystackQuestion(
            *(position, at_size(haystack.least), self.row_limit(prompter, row), self.stop),
            model=model,
            row=row,
            least=haystack.least,
            at_size=at_size,
            first_of_its_kind=lambda: self._question(prompter, model, position, row | {"number": 0}),
        )

    def expected_tokens(self, question: Question) -> int:
        assert isinstance(question, _HaystackQuestion)
        return question.room

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, _HaystackQuestion)
        asked: dict[int, Transcript] = {}

        async def ask(size: int) -> Transcript:
            if size not in asked:
                prompt = await asyncio.to_thread(question.at_size, size)
                answered = await CountingInferencer.answer(self, send, structs.replace(question, prompt=prompt), repeat)
                asked[size] = structs.replace(answered, prompt=prompt)
            return asked[size]

        return await ask(await self._fit(question, await self._start(send, question), ask))

    async def _start(self, send: Send, question: _HaystackQuestion) -> _Start:
        """The size that fits the first question of this task and length. So no prompt depends on the order of a run."""
        kind = (question.model, question.row["task"], question.room)
        async with self._measuring:
            if kind not in self._starts:
                if question.model not in self._template_tokens:
                    self._template_tokens[question.model] = await self._measure_template(send, question.model)
                self._starts[kind] = await self._search(send, question.first_of_its_kind())
        return self._starts[kind]

    async def _search(self, send: Send, first: _HaystackQuestion) -> _Start:
        counted: dict[int, int] = {}  # the server's tokens, by the prompt's characters

        async def probe(size: int) -> Transcript:
            prompt = await asyncio.to_thread(first.at_size, size)
            reply = await send(Request(prompt, _PROBE_LIMIT))
            if reply.usage.input_tokens and not reply.rejected:
                counted[text_size(prompt)] = reply.usage.input_tokens
            if any(b > _PLAINLY_LONGER * a and counted[b] <= counted[a] for a, b in combinations(sorted(counted), 2)):
                raise _ServerCuts
            return Transcript([reply])

        growth = text_size(first.at_size(first.least + 8)) - text_size(first.prompt)
        small = first.least + 8 * _FIRST_TOKENS * CHARACTERS_PER_TOKEN // max(growth, 8)
        rate: float | None = CHARACTERS_PER_TOKEN if self._template_tokens[first.model] is None else None
        try:
            return _Start(await self._fit(first, _Start(small, rate), probe), rate)
        except _ServerCuts:
            rate = min(characters / tokens for characters, tokens in counted.items())  # of a prompt that was not cut
            return _Start(await self._fit(first, _Start(small, rate), probe), rate)

    async def _measure_template(self, send: Send, model: Model) -> int | None:
        count, text = await self.counter(model), "Reply with one word. " + "Is grass green? " * 16
        said = (await send(Request(text, _PROBE_LIMIT))).usage.input_tokens or 0
        if count:
            return extra + _SEAM if (extra := said - await count(text)) > 0 else 0
        usable = said >= len(text.split())
        how = "the counts in its replies, which takes some further requests" if usable else "a guess, and are not exact"
        log.warning("%s has no /tokenize, so lengths come from %s. Give --path: its tokenizer.", model.address, how)
        return 0 if usable else None

    async def _fit(
        self, question: _HaystackQuestion, start: _Start, ask: Callable[[int], Awaitable[Transcript]]
    ) -> int:
        count, template = await self.counter(question.model), self._template_tokens[question.model]

        async def tokens_at(size: int) -> int | None:
            if start.characters_per_token:
                return int(text_size(await asyncio.to_thread(question.at_size, size)) / start.characters_per_token)
            if count:
                return await count(prompt_text(await asyncio.to_thread(question.at_size, size))) + (template or 0)
            reply = (await ask(size)).last
            return None if reply.rejected else reply.usage.input_tokens or None

        slack = question.room * (_SLACK if count else _SLACK_WHEN_ASKING)
        if (size := await largest_fit(tokens_at, question.room, slack, start.size, question.least)) is None:
            cause = f"The task {question.row['task']} does not fit in {question.row['context_length']:,} tokens"
            raise Fault(Cause.REFUSED, cause, "Give larger --context-lengths, or leave it out with --subsets.")
        return size
