"""Log-likelihoods of continuations, from a server that returns the log-probability of each prompt token.

A server that gives only the likeliest next tokens, as llama-server does, can still score options that are letters.
"""

from __future__ import annotations

import asyncio
import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

from ...core.messages import prompt_text
from ...core.redaction import log
from ...core.replies import Likelihood, Reply, Request, Timing, TokenLogprob, Usage
from ..base import Backend
from ..engine.faults import Cause, Fault

Top = tuple[tuple[str, float], ...]
CANNOT_SCORE = (
    "Likelihood (`ppl`) datasets need a server that returns the log-probabilities of a prompt: vLLM, SGLang, or TGI "
    "with --enable-prefill-logprobs. Use one of those or a local model, or take the dataset's `gen` config."
)
_NEXT_TOKENS = {"echo": False, "logprobs": 20, "temperature": 0}  # 20 is the most that many servers allow


def text_to_score(request: Request) -> str:
    """A protocol is asked for one text at a time."""
    return f"{request.prompt}{request.continuations[0]}"


def scored_reply(
    tokens: Sequence[Any], logprobs: Sequence[float | None], output_tokens: int | None, last_tops: Sequence[Top] = ()
) -> Reply:
    """A protocol's reply. Nothing comes before a prompt's first token, so a value there is of generated text.

    `last_tops` has the likeliest tokens at each of the last places.
    """
    if not tokens or len(logprobs) != len(tokens) or None in logprobs[1:] or logprobs[0] is not None:
        raise Fault(Cause.FATAL, "The reply has no log-probabilities of the prompt", CANNOT_SCORE)
    tops = chain(repeat((), len(tokens) - len(last_tops)), last_tops)
    scored = tuple(map(TokenLogprob, map(str, tokens), logprobs, tops))
    return Reply(usage=Usage(len(tokens), output_tokens), logprobs=scored)


class Likelihoods:
    def __init__(self, backend: Backend, gives_next_tokens: bool) -> None:
        self._backend, self._gives_next_tokens = backend, gives_next_tokens
        self._only_next_tokens = False
        self._first_over: asyncio.Event | None = None

    async def send(self, request: Request, timing: Timing) -> Reply:
        if not request.continuations:
            return await self._backend.send(request, timing)
        if not (self._gives_next_tokens and all(map(_is_letter, request.continuations))):
            return await self._by_prompt_tokens(request, timing)
        if self._first_over:
            await self._first_over.wait()  # one question finds out what the server can do, and the others profit
            return await self._letters(request, timing)
        self._first_over = asyncio.Event()
        try:
            return await self._letters(request, timing)
        finally:
            self._first_over.set()

    async def _letters(self, request: Request, timing: Timing) -> Reply:
        if not self._only_next_tokens:
            try:
                return await self._by_prompt_tokens(request, timing)
            except Fault as fault:
                if fault.fix != CANNOT_SCORE:
                    raise
        reply = await self._by_next_token(request, timing)
        if not self._only_next_tokens:
            log.info("The server cannot score a prompt, so the letters are read from its likeliest next tokens.")
            self._only_next_tokens = True
        return reply

    async def _by_next_token(self, request: Request, timing: Timing) -> Reply:
        """A letter that is not among them has no tokens, and cannot win."""
        reply = await self._send_whole(Request(request.prompt, continuations=("",), parameters=_NEXT_TOKENS), timing)
        if not (reply.logprobs and reply.logprobs[0].top):
            raise Fault(Cause.FATAL, "The reply has no log-probabilities", CANNOT_SCORE)
        top = sorted(reply.logprobs[0].top, key=lambda token: token[1])  # of two that read alike, the likelier stays
        found = [dict(top).get(letter) for letter in request.continuations]
        if found.count(None) == len(found):  # some tokenizers show a word without its space
            bare = {token.strip(): logprob for token, logprob in top}
            found = [bare.get(letter.strip()) for letter in request.continuations]
        likelihoods = tuple(Likelihood(0, 0) if logprob is None else Likelihood(logprob, 1) for logprob in found)
        return Reply(finish_reason="stop", usage=reply.usage, model=reply.model, likelihoods=likelihoods)

    async def _send_whole(self, request: Request, timing: Timing) -> Reply:
        reply = await self._backend.send(request, timing)
        if (reply.notes or {}).get("prompt_cut"):
            raise Fault(Cause.CONTEXT_LENGTH, "The server cut the text, so its likelihood is unknown")
        return reply

    async def _by_prompt_tokens(self, request: Request, timing: Timing) -> Reply:
        """Servers report no offsets that can be trusted, so the prompt is also sent alone, to see where it ends."""
        replies: list[Reply] = []

        async def score(text: str) -> Sequence[TokenLogprob]:
            if not text:
                return ()
            replies.append(await self._send_whole(Request("", continuations=(text,)), timing))
            return replies[-1].logprobs

        context = await score(prompt_text(request.prompt).rstrip())  # tokenizers join a space to the word after it
        wholes = [await score(f"{request.prompt}{continuation}") for continuation in request.continuations]
        start = max(1, _shared(context, *wholes))
        return Reply(
            finish_reason="stop",
            usage=sum((reply.usage for reply in replies), Usage(0, 0)),
            model=replies[-1].model if replies else None,
            likelihoods=tuple(_likelihood(whole[start:]) for whole in wholes),
        )


def _is_letter(continuation: str) -> bool:
    """Only then is it sure to be one token."""
    return len(text := continuation.removeprefix(" ")) == 1 and text.isascii() and text.isalpha()


def _likelihood(tokens: Sequence[TokenLogprob]) -> Likelihood:
    ranked = [token for token in tokens if token.top]
    greedy = all(token.logprob == max(value for _, value in token.top) for token in ranked)
    is_known = not greedy or 0 < len(ranked) == len(tokens)
    return Likelihood(math.fsum(token.logprob or 0.0 for token in tokens), len(tokens), greedy if is_known else None)


def _shared(*sequences: Sequence[TokenLogprob]) -> int:
    """How many tokens all begin with. A token that spans the prompt's end is scored, in every option alike."""
    columns = enumerate(zip(*sequences, strict=False))
    return next(
        (place for place, tokens in columns if len({each.token for each in tokens}) > 1), min(map(len, sequences))
    )
