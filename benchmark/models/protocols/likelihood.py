"""Log-likelihoods of continuations, from a server that returns the log-probability of each prompt token."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ...core.records import Reply, Request, Timing
from ..base import Backend
from ..engine.faults import Cause, Fault

CANNOT_SCORE = (
    "Likelihood (`ppl`) datasets need a server that returns the log-probabilities of a prompt: vLLM, SGLang, or TGI "
    "with --enable-prefill-logprobs. Use one of those or a local model, or take the dataset's `gen` config."
)


class Scored(Struct):
    """The tokens of a text, and the log-probability of each but the first."""

    tokens: Sequence[Any]
    logprobs: list[float]


def text_to_score(request: Request) -> str:
    """A protocol is asked for one text at a time."""
    return f"{request.prompt}{request.continuations[0]}"


def scored_reply(tokens: Sequence[Any], logprobs: Sequence[float | None], output_tokens: int | None) -> Reply:
    """A protocol's reply. Nothing comes before a prompt's first token, so a value there is of generated text."""
    known = [value for value in logprobs[1:] if value is not None]
    if not tokens or len(known) != len(tokens) - 1 or logprobs[0] is not None:
        raise Fault(Cause.FATAL, "The reply has no log-probabilities of the prompt", CANNOT_SCORE)
    return Reply(Scored(tokens, known), input_tokens=len(tokens), output_tokens=output_tokens)


class Likelihoods:
    """Servers report no offsets that can be trusted, so the prompt is also sent alone, to see where its tokens end."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def send(self, request: Request, timing: Timing) -> Reply:
        if not request.continuations:
            return await self._backend.send(request, timing)
        replies: list[Reply] = []

        async def score(text: str) -> Scored:
            replies.append(await self._backend.send(Request("", continuations=(text,)), timing))
            if (replies[-1].extra or {}).get("prompt_cut"):
                raise Fault(Cause.CONTEXT_LENGTH, "The server cut the text, so its likelihood is unknown")
            scored: Scored = replies[-1].text
            return scored

        # Tokenizers join a space to the word after it.
        context = (await score(prompt)).tokens if (prompt := str(request.prompt).rstrip()) else ()
        texts = [f"{request.prompt}{continuation}" for continuation in request.continuations]
        wholes = [await score(text) if text else Scored((), []) for text in texts]
        start = max(1, _shared(context, *(whole.tokens for whole in wholes)))
        parts = [whole.logprobs[start - 1 :] for whole in wholes]
        return Reply(
            finish_reason="stop",
            input_tokens=sum(reply.input_tokens or 0 for reply in replies),
            output_tokens=sum(reply.output_tokens or 0 for reply in replies),
            extra={"loglikelihoods": list(map(math.fsum, parts)), "token_counts": list(map(len, parts))},
        )


def _shared(*sequences: Sequence[Any]) -> int:
    """How many tokens all begin with. A token that spans the prompt's end is scored, in every option alike."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((place for place, tokens in columns if len(set(tokens)) > 1), min(map(len, sequences)))
