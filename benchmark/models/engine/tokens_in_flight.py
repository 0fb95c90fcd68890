"""Admits long prompts by their size: a server that takes 48 short ones at once may have room for only two of these."""

from __future__ import annotations

import asyncio
import math

from ...core.messages import Prompt, images_of, text_size
from ..entry import ModelEntry
from ..estimates import CHARACTERS_PER_TOKEN

_AUTO_LIMIT = 2_000_000
_FEWEST_REQUESTS = 2  # so that the server always has its next prompt at hand
_IMAGE_BYTES_PER_TOKEN = 32  # more than a server counts, since an image in flight also takes memory here


def rough_tokens(prompt: Prompt) -> int:
    image_bytes = sum(image.size for image in images_of(prompt))
    return text_size(prompt) // CHARACTERS_PER_TOKEN + image_bytes // _IMAGE_BYTES_PER_TOKEN


class TokensInFlight:
    """Hold `turn` from before a prompt is rendered until `enter` returns. Then only one prompt waits in memory."""

    def __init__(self, model: ModelEntry) -> None:
        self.turn = asyncio.Lock()
        self._limit = model.policy.max_tokens_in_flight or (math.inf if model.fixed_batch_size else _AUTO_LIMIT)
        self._fewest = 1 if model.policy.max_tokens_in_flight else _FEWEST_REQUESTS
        self._tokens = self._requests = 0
        self._one_left = asyncio.Event()

    async def enter(self, tokens: int) -> None:
        while self._requests >= self._fewest and self._tokens + tokens > self._limit:
            self._one_left.clear()
            await self._one_left.wait()
        self._tokens, self._requests = self._tokens + tokens, self._requests + 1

    def leave(self, tokens: int) -> None:
        self._tokens, self._requests = self._tokens - tokens, self._requests - 1
        self._one_left.set()
