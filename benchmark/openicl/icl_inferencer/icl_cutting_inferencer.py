"""Inference in which a prompt is measured in the model's tokens, and one that is too long loses its middle."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.messages import Json, Prompt, as_messages
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Send, Transcript
from ...models.base import Model
from ...models.counting import Count, own_tokenizer, token_counter
from ...models.engine.faults import Cause, Fault
from ..fitting import largest_fit
from ..prompter import Prompter
from .icl_gen_inferencer import GenInferencer

_MOST_CHARACTERS_PER_TOKEN = 16  # a text with more is over the limit, and needs no count as a whole
_SLACK = 0.0005


class CountingInferencer(GenInferencer):
    """The base of those that count tokens."""

    fits_prompts = True

    def __init__(self, **keys: Any) -> None:
        super().__init__(**keys)
        self._counters: dict[Model, Count | None] = {}
        self._looking = asyncio.Lock()

    def check(self, model: Model) -> None:
        own_tokenizer(model)

    async def counter(self, model: Model) -> Count | None:
        async with self._looking:
            if model not in self._counters:
                self._counters[model] = await token_counter(model)
        return self._counters[model]


class _LimitedQuestion(Question, frozen=True, kw_only=True):
    model: Model
    limit: int

    def details(self) -> Json:
        return {"max_prompt_tokens": self.limit}


@ICL_INFERENCERS.register_module()
class MiddleCutInferencer(CountingInferencer):
    """A prompt keeps its first and its last half of `max_prompt_tokens`, counted before the chat template."""

    def __init__(self, max_prompt_tokens: int, **keys: Any) -> None:
        super().__init__(**keys)
        if not isinstance(max_prompt_tokens, int) or max_prompt_tokens < 2:
            raise ConfigError("`max_prompt_tokens` must be a whole number of at least 2.")
        self.limit = max_prompt_tokens

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        whole = super().question(prompter, model, position)
        return _LimitedQuestion(**structs.asdict(whole), model=model, limit=self.limit)

    def expected_tokens(self, question: Question) -> int:
        return min(super().expected_tokens(question), self.limit)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, _LimitedQuestion)
        if not (cut := await self._cut(question.prompt, question.model)):
            return await super().answer(send, question, repeat)
        reply = (await super().answer(send, structs.replace(question, prompt=cut), repeat)).last
        return Transcript([reply.with_notes(prompt_shortened=True)], prompt=cut)

    async def _cut(self, prompt: Prompt, model: Model) -> Prompt | None:
        """The cut falls in the longest message. None if the prompt fits, or if that cannot make it fit."""
        messages = as_messages(prompt)
        if sum(len(message.text.encode(errors="replace")) for message in messages) <= self.limit:
            return None  # no token is shorter than a byte
        if not (count := await self.counter(model)):
            cause = f"Cutting prompts to {self.limit:,} tokens needs a tokenizer, and the server has no /tokenize"
            raise Fault(Cause.FATAL, cause, "Give the folder of the model's tokenizer with --path.")
        longest = max(messages, key=lambda message: len(message.text))
        others = "".join(message.text for message in messages if message is not longest)
        text, room = longest.text, self.limit - (await count(others) if others else 0)
        if room < 2 or not isinstance(longest.content, str):
            return None
        if len(text) < _MOST_CHARACTERS_PER_TOKEN * room and await count(text) <= room:
            return None

        async def end(of_size: Callable[[int], str]) -> str:
            size = await largest_fit(lambda n: count(of_size(n)), room // 2, _SLACK * room, 2 * room, most=len(text))
            return of_size(size) if size else ""

        if len(kept := await end(lambda size: text[:size]) + await end(lambda size: text[-size:])) >= len(text):
            return None
        if isinstance(prompt, str):
            return kept
        return [structs.replace(message, content=kept) if message is longest else message for message in messages]
