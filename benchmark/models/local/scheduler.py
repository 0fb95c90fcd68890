"""Makes batches of the waiting requests, and answers each as it finishes."""

from __future__ import annotations

import gc
import pickle
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import torch

from ...core.replies import Reply
from ..engine.faults import Cause, Fault
from .codec import Codec
from .jobs import Engine, Generation, LikelihoodJob, Work
from .messages import Answer, Ask, Notice

_QUIET_SECONDS = 0.05  # an idle replica waits this long for the rest of a burst
_LONGEST_BURST = 1024
_BATCHES_BEFORE_REGROWTH = 16


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA's allocator has a class for it: the others, and cuBLAS, raise RuntimeError."""
    words = ("out of memory", "can't allocate memory", "bad_alloc", "CUBLAS_STATUS_ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(word in str(error) for word in words)


class Scheduler:
    def __init__(self, codec: Codec, engine: Engine, batch_size: int, send: Callable[[Any], None]) -> None:
        self._codec, self._engine, self._send = codec, engine, send
        self._largest = self._size = batch_size
        self._arrived: list[Work] = []
        self._queue: list[Work] = []  # sorted a round at a time, so that no job waits for ever
        self._rows: list[Generation] = []  # under way
        self._answers_at_size = 0
        self._warned_of_dropping = False

    @property
    def busy(self) -> bool:
        return bool(self._arrived or self._queue or self._rows)

    def serve(self, inbox: SimpleQueue[bytes]) -> None:
        while True:
            patience = 0 if self.busy else _QUIET_SECONDS
            if not self.busy:
                self.accept(pickle.loads(inbox.get()))
            with suppress(Empty):
                for _ in range(_LONGEST_BURST):
                    self.accept(pickle.loads(inbox.get(timeout=patience)))
            self.advance()

    def accept(self, ask: Ask) -> None:
        try:
            job = self._codec.job(ask)
        except Fault as fault:
            self._send(Answer(ask.number, fault))
            return
        self._arrived.append(job)
        if job.dropped and not self._warned_of_dropping:
            self._warned_of_dropping = True
            self._send(Notice("long prompts lose their middle. Their prediction lines have `dropped_tokens`."))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def advance(self) -> None:
        """One pass of the model, or for some engines one batch."""
        batch = self._next_batch()
        scorings = [job for job in batch if isinstance(job, LikelihoodJob)]
        joining = [job for job in batch if isinstance(job, Generation)]
        self._rows += joining
        try:
            if scorings:
                for job, scores in zip(scorings, self._engine.score(scorings), strict=True):
                    self._answer(job, self._codec.scored(job, scores))
            elif self._rows:
                self._engine.generate(joining, self._emit)
            self._rows = [row for row in self._rows if not row.finish_reason]
            return
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        self._halve(scorings)  # out here, since the traceback holds the tensors

    def _next_batch(self) -> list[Work]:
        if len(self._queue) < self._size:
            self._queue += sorted(self._arrived, key=self._engine.order)
            self._arrived.clear()
        room = self._size - len(self._rows)
        # Rows join several at a time, because a pass for one short prompt costs as much as a step for all.
        if not self._queue or room < max(1, min(self._size // 8, len(self._queue))):
            return []
        batch = self._queue[:room]
        batch = batch[: next((n for n, job in enumerate(batch) if type(job) is not type(batch[0])), room)]
        count = self._engine.fitting(batch)
        del self._queue[:count]
        return batch[:count]

    def _emit(self, row: Generation, token: int) -> None:
        self._codec.extend(row, token)
        if row.finish_reason:
            self._answer(row, self._codec.generated(row))

    def _answer(self, job: Work, outcome: Reply | Fault) -> None:
        self._send(Answer(job.number, outcome))
        self._answers_at_size += 1
        if self._answers_at_size >= _BATCHES_BEFORE_REGROWTH * self._size:  # the long prompts may be past
            self._size, self._answers_at_size = min(self._largest, self._size * 2), 0

    def _halve(self, scorings: list[LikelihoodJob]) -> None:
        """Unfinished rows keep their tokens, and go on from there."""
        unfinished: list[Work] = [*scorings, *(row for row in self._rows if not row.finish_reason)]
        self._rows = []
        self._engine.forget()
        gc.collect()
        if len(unfinished) == 1:
            fix = "Use a smaller `dtype`, a lower `max_out_len`, or more GPUs in `run_cfg`."
            self._answer(unfinished[0], Fault(Cause.OVERSIZE, "Out of memory with this prompt alone", fix))
        elif unfinished:
            self._size, self._answers_at_size = len(unfinished) // 2, 0
            self._queue[:0] = unfinished
            self._send(Notice(f"out of memory. Going on with batches of {self._size}."))
