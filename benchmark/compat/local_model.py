"""AISBench's contract for a local model of the user's own, on top of our engine."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

from ..core.errors import RunError
from ..core.redaction import log
from ..core.replies import Reply, Request, Timing, Usage
from ..models.base import Backend, Model
from .output import saying, their_prompt


class BaseModel(Model):
    """A subclass defines `generate`, which gets up to `batch_size` plain texts at a time, always in one thread."""

    is_service, is_api, chat = False, False, False
    name_key, takes_parameters, logger = "path", False, log

    def __init__(
        self,
        path: str = "",
        max_seq_len: int = 2048,
        tokenizer_only: bool = False,
        meta_template: dict[str, Any] | None = None,
        generation_kwargs: dict[str, Any] | None = None,
        sync_rank: bool = False,
    ) -> None:
        super().__init__(generation_kwargs, meta_template)
        self.path, self.max_seq_len, self.tokenizer_only = path, max_seq_len, tokenizer_only
        self.meta_template = meta_template

    def generate(self, inputs: list[str], max_out_len: int) -> list[str]:
        raise RunError(f"{type(self).__name__} must define `generate(inputs, max_out_len)`.")

    def get_token_len(self, prompt: str) -> int | None:
        """Define it to have tokens counted."""
        return None

    @property
    def address(self) -> str:
        return self.path or type(self).__name__

    def identity(self) -> dict[str, Any]:
        return {"model": self.path, **self.generation_kwargs, **self.own_identity()}

    def concurrency(self, batch_size: int | None) -> int:
        return batch_size or 1

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Backend]:
        thread = ThreadPoolExecutor(1, thread_name_prefix="model")
        try:
            yield _Batches(self, thread)
        finally:
            thread.shutdown(wait=False, cancel_futures=True)

    def _replies(self, prompts: list[Any], limit: Any) -> list[Reply]:
        texts = self.generate(list(prompts), limit)
        if isinstance(texts, str) or not hasattr(texts, "__len__") or len(texts) != len(prompts):
            raise RunError(f"{type(self).__name__}.generate must return a list with one text for each input.")
        return [
            saying(Reply(finish_reason="stop", usage=Usage(self.get_token_len(prompt), self.get_token_len(text))), text)
            for prompt, text in zip(prompts, texts, strict=True)
        ]


class _Batches:
    """Requests that arrive together, with the same output limit, go to the model together."""

    def __init__(self, model: BaseModel, thread: ThreadPoolExecutor) -> None:
        self._model, self._thread = model, thread
        self._open: dict[int | None, tuple[list[Any], asyncio.Task[list[Reply]]]] = {}

    async def send(self, request: Request, timing: Timing) -> Reply:
        limit = request.max_out_len
        if limit not in self._open:
            self._open[limit] = ([], asyncio.create_task(self._run(limit)))
        prompts, batch = self._open[limit]
        place = len(prompts)
        prompts.append(their_prompt(request.prompt))
        return (await asyncio.shield(batch))[place]

    async def _run(self, limit: int | None) -> list[Reply]:
        prompts, size = self._open[limit][0], 0
        while size < len(prompts):  # until no more join
            size = len(prompts)
            await asyncio.sleep(0.001)
        del self._open[limit]
        limit = limit or self._model.default_max_out_len
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._model._replies, prompts, limit)
