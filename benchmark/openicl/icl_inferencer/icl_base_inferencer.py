"""The base class of inferencers."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from ...core.records import Question, Reply, Request
from ...models.base import Model
from ..prompter import Prompter

Send = Callable[[Request], Awaitable[Reply]]


class BaseInferencer:
    mode = "gen"  # the summary's `mode` column
    takes_turns = False  # `answer` sends several requests in a fixed order; a later attempt goes on from their replies

    def __init__(
        self,
        max_out_len: int | None = None,
        batch_size: int | None = None,
        save_every: int | None = None,
        max_seq_len: int | None = None,
        min_out_len: int | None = None,
    ) -> None:
        """The last four are accepted and unused: the model sets the sizes, and every answer is saved."""
        self.max_out_len = max_out_len

    def check(self, model: Model) -> None:
        """Raise `ConfigError` if the model cannot do this kind of inference."""

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        """Render one row. Set the question's `max_out_len` only if the row has its own."""
        raise NotImplementedError

    def first_request(self, question: Question, repeat: int = 0) -> Request:
        return Request(question.prompt, question.max_out_len, question.stop, repeat)

    async def answer(self, send: Send, question: Question, repeat: int) -> Reply:
        return await send(self.first_request(question, repeat))
