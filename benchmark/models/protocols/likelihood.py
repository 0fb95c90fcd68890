"""Log-likelihoods of continuations, from a server that returns the log-probability of each prompt token."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...core.messages import prompt_text
from ...core.replies import Likelihood, Reply, Request, Timing, TokenLogprob, Usage
from ..base import Backend
from ..engine.faults import Cause, Fault

CANNOT_SCORE = (
    "Likelihood (`ppl`) datasets need a server that returns the log-probabilities of a prompt: vLLM, SGLang, or TGI "
    "with --enable-prefill-logprobs. Use one of those or a local model, or take the dataset's `gen` config."
)


def text_to_score(request: Request) -> str:
    """A protocol is asked for one text at a time."""
    return f"{request.prompt}{request.continuations[0]}"


def scored_reply(tokens: Sequence[Any], logprobs: Sequence[float | None], output_tokens: int | None) -> Reply:
    """A protocol's reply. Nothing comes before a prompt's first token, so a value there is of generated text."""
    if not tokens or len(logprobs) != len(tokens) or None in logprobs[1:] or logprobs[0] is not None:
        raise Fault(Cause.FATAL, "The reply has no log-probabilities of the prompt", CANNOT_SCORE)
    return Reply(usage=Usage(len(tokens), output_tokens), logprobs=tuple(map(TokenLogprob, map(str, tokens), logprobs)))


class Likelihoods:
    """Servers report no offsets that can be trusted, so the prompt is also sent alone, to see where its tokens end."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def send(self, request: Request, timing: Timing) -> Reply:
        if not request.continuations:
            return await self._backend.send(request, timing)
        replies: list[Reply] = []

        async def score(text: str) -> Sequence[TokenLogprob]:
            if not text:
                return ()
            replies.append(await self._backend.send(Request("", continuations=(text,)), timing))
            if (replies[-1].notes or {}).get("prompt_cut"):
                raise Fault(Cause.CONTEXT_LENGTH, "The server cut the text, so its likelihood is unknown")
            return replies[-1].logprobs

        context = await score(prompt_text(request.prompt).rstrip())  # tokenizers join a space to the word after it
        wholes = [await score(f"{request.prompt}{continuation}") for continuation in request.continuations]
        start = max(1, _shared(context, *wholes))
        parts = [[token.logprob or 0.0 for token in whole[start:]] for whole in wholes]
        return Reply(
            finish_reason="stop",
            usage=sum((reply.usage for reply in replies), Usage(0, 0)),
            likelihoods=tuple(Likelihood(math.fsum(part), len(part)) for part in parts),
        )


def _shared(*sequences: Sequence[TokenLogprob]) -> int:
    """How many tokens all begin with. A token that spans the prompt's end is scored, in every option alike."""
    columns = enumerate(zip(*sequences, strict=False))
    return next(
        (place for place, tokens in columns if len({each.token for each in tokens}) > 1), min(map(len, sequences))
    )
