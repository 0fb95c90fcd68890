"""Reads in the token counts what a server changed without saying so."""

from __future__ import annotations

from collections import Counter
from math import inf

from ...core.endings import REPETITION, known_ending
from ...core.messages import prompt_text
from ...core.redaction import log
from ...core.replies import Reply, Request, Timing
from ..base import Backend
from ..engine.faults import Cause, Fault

_SMALLEST_CONTEXT = 64
_USUAL_CHARACTERS_PER_TOKEN = 4.5  # up to here, counting the words would prove nothing
_LEAST_TOKENS_PER_WORD = 0.9
_SMALLEST_CEILING, _SPREAD_AT_CEILING = 1000, 1.25
_LIMIT_SLACK = 2  # servers differ on whether the end token counts
_TOTALS = {
    "prompt_cut": "were given to a prompt that the server seems to have cut",
    "limit_lowered": "were cut off before the output limit that was asked for",
    "limit_ignored": "ran past the output limit",
}


class UsageCheck:
    """Rejects a prompt that was cut for certain. Other cases are marked, with a warning at the first and a total."""

    def __init__(self, backend: Backend, name: str, context: int | None) -> None:
        self._backend, self._name, self._context = backend, name, context
        self._cases: Counter[str] = Counter()
        self._most_tokens = self._shortest_with_most = self._longest_with_most = 0

    def __enter__(self) -> UsageCheck:
        return self

    def __exit__(self, *_: object) -> None:
        for kind, count in self._cases.items():
            if count > 1:
                log.warning("%s: %d replies %s. They are stored with `%s`.", self._name, count, _TOTALS[kind], kind)

    async def send(self, request: Request, timing: Timing) -> Reply:
        reply = await self._backend.send(request, timing)
        read, written, limit = reply.usage.input_tokens or 0, reply.usage.output_tokens, request.max_out_len
        if self._context and read and _was_cut(_text(request), read, self._context):
            words = f"The server cut the prompt to fit its context of {self._context:,} tokens"
            raise Fault(Cause.CONTEXT_LENGTH, words)
        if read >= _SMALLEST_CONTEXT and self._seems_cut(_text(request), read):
            words = f"the server seems to cut prompts: it counted only {read:,} tokens of a longer one. The score "
            words += "may be too low. Start the server with a larger context (Ollama: OLLAMA_CONTEXT_LENGTH)."
            reply = self._marked(reply, "prompt_cut", words)
        if not written:
            return reply
        reason = reply.finish_reason or "stop"
        cut_early = (
            known_ending(reason) == "length" and reason != REPETITION and written < (limit or inf) - _LIMIT_SLACK
        )
        if cut_early and self._context and read + written >= self._context - _LIMIT_SLACK:
            reply = reply.with_notes(limit_lowered=True, cut_by_context=self._context)
        if not limit:
            return reply
        if cut_early:
            words = f"the server lowered the output limit: a reply was cut off after {written:,} tokens, not "
            words += f"{limit:,}. Start the server with a larger context or output limit."
            return self._marked(reply, "limit_lowered", words)
        if written - (reply.usage.reasoning_tokens or 0) > max(limit * 1.1, limit + 8):
            words = f"the server ignores the output limit: a reply has {written:,} tokens, not {limit:,} at most. "
            return self._marked(reply, "limit_ignored", words + "Set `limit_key` to the name that it reads.")
        return reply

    def _seems_cut(self, text: str, tokens: int) -> bool:
        """There are fewer tokens than words, or prompts of quite different lengths meet the same ceiling."""
        size = len(text)
        if tokens > self._most_tokens:
            self._most_tokens, self._shortest_with_most, self._longest_with_most = tokens, size, size
        elif tokens == self._most_tokens >= _SMALLEST_CEILING:
            earlier = self._shortest_with_most != self._longest_with_most  # two alike may be chance
            self._shortest_with_most = min(self._shortest_with_most, size)
            self._longest_with_most = max(self._longest_with_most, size)
            if earlier and self._longest_with_most > _SPREAD_AT_CEILING * self._shortest_with_most:
                return True
        return size > _USUAL_CHARACTERS_PER_TOKEN * tokens and _has_more_words(text, tokens / _LEAST_TOKENS_PER_WORD)

    def _marked(self, reply: Reply, kind: str, warning: str) -> Reply:
        if not self._cases[kind]:
            log.warning("%s: %s", self._name, warning)
        self._cases[kind] += 1
        return reply.with_notes(**{kind: True})


def _text(request: Request) -> str:
    return prompt_text(request.prompt) + "".join(request.continuations)


def _was_cut(text: str, tokens: int, context: int) -> bool:
    """The server's count fills the context that it stated, or that has no room for a token a word."""
    return tokens == context or (tokens < context < len(text) // 2 and _has_more_words(text, context))


def _has_more_words(text: str, than: float) -> bool:
    """Splitting a megabyte takes milliseconds, so the spaces are counted first."""
    return sum(map(text.count, " \n\t")) + 1 > than and len(text.split(maxsplit=int(than) + 1)) > than
