"""Inference in which a prompt is measured in the model's tokens, and one that is too long loses its middle."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.messages import Json, Message, Part, Prompt, Text, as_messages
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
        """None if the prompt fits."""
        messages = as_messages(prompt)
        if sum(len(message.text.encode(errors="replace")) for message in messages) <= self.limit:
            return None  # no token is shorter than a byte
        if not (count := await self.counter(model)):
            cause = f"Cutting prompts to {self.limit:,} tokens needs a tokenizer, and the server has no /tokenize"
            raise Fault(Cause.FATAL, cause, "Give the folder of the model's tokenizer with --path.")
        text, room = "".join(message.text for message in messages), self.limit
        if len(text) < _MOST_CHARACTERS_PER_TOKEN * room and await count(text) <= room:
            return None

        async def kept(of_size: Callable[[int], str]) -> int:
            size = await largest_fit(lambda n: count(of_size(n)), room // 2, _SLACK * room, 2 * room, most=len(text))
            return size or 0

        start, end = await kept(lambda size: text[:size]), len(text) - await kept(lambda size: text[-size:])
        if start >= end:
            return None
        return text[:start] + text[end:] if isinstance(prompt, str) else _without(messages, start, end)


def _without(messages: list[Message], start: int, end: int) -> list[Message]:
    """Without the characters from `start` to `end` of all their text. Images, calls and results keep their places."""
    kept: list[Message] = []
    offset, after_gap = 0, False
    for message in messages:
        parts: list[Part] = []
        for part in message.parts:
            if isinstance(part, Text):
                text = part.text[: max(start - offset, 0)] + part.text[max(end - offset, 0) :]
                parts += [Text(text)] if text else []
                offset += len(part.text)
            else:
                parts.append(part)
        if _is_plain(message) and message.parts and not parts:
            after_gap = True
            continue
        if after_gap and kept and kept[-1].role == message.role and _is_plain(kept[-1]):
            parts[:0] = kept.pop().parts  # many chat templates refuse two turns in a row by one speaker
        texts = [part.text for part in parts if isinstance(part, Text)]
        kept.append(structs.replace(message, content="".join(texts) if len(texts) == len(parts) else tuple(parts)))
        after_gap = False
    return kept


def _is_plain(message: Message) -> bool:
    return not message.tool_calls and message.role != "tool"
