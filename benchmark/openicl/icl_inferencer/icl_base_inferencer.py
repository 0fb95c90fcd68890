"""The base class of inferencers."""

from __future__ import annotations

from ...core.replies import Question, Send, Transcript
from ...models.base import Model
from ...models.engine.tokens_in_flight import rough_tokens
from ..prompter import Prompter


class BaseInferencer:
    """Renders a row as a question, and gets the transcript of one sample of it."""

    mode = "gen"  # the summary's `mode` column
    max_episodes = 0  # how many samples may be waiting for tools or partners, beside those that ask the model
    fits_prompts = False  # `answer` gives the prompt its final length, and returns it in the transcript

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

    def expected_tokens(self, question: Question) -> int:
        """Roughly how much a question weighs on a server."""
        return rough_tokens(question.prompt)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        """Call `send` as often as needed. After an interruption, a request that was answered is not sent again."""
        return Transcript([await send(question.request(repeat))])
