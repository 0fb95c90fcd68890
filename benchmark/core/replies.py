"""What is asked and what comes back, in the order that a sample meets them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, MutableSequence
from typing import Any

from msgspec import Struct, structs

from .messages import Json, Message, Prompt, stored_prompt

# The finish reason of a reply that ran to the output limit, and that we then cut at a stop string.
STOP_BEFORE_LIMIT = "stop_string"


class Request(Struct, frozen=True):
    """One call to a model."""

    prompt: Prompt
    max_out_len: int | None = None
    stop: tuple[str, ...] = ()
    repeat: int = 0
    # When given, nothing is generated: the model scores each of these texts after the prompt.
    continuations: tuple[str, ...] = ()
    parameters: dict[str, Any] | None = None  # fields of this request alone; they outrank `generation_kwargs`
    to: str | None = None  # the role of the partner that answers, such as "user"; None for the model under test


class Question(Struct, frozen=True):
    """A rendered row. An inferencer that needs more makes a subclass, and gives the rest in `details`."""

    id: int
    prompt: Prompt
    max_out_len: int | None = None
    stop: tuple[str, ...] = ()
    parameters: dict[str, Any] | None = None

    def request(self, repeat: int = 0, prompt: Prompt | None = None) -> Request:
        """Its first request; or a later one, with another prompt."""
        prompt = self.prompt if prompt is None else prompt
        return Request(prompt, self.max_out_len, self.stop, repeat, parameters=self.parameters)

    def origin_prompt(self) -> Json:
        """The prompt as it is stored."""
        return stored_prompt(self.prompt)

    def details(self) -> Json:
        """What decides an answer beside the fields above. All of it enters the fingerprint."""
        return None


class Timing(Struct):
    """The clock of one attempt, in `time.perf_counter` seconds. The transport fills it in."""

    sent: float
    heard: float | None = None  # when content last arrived
    ticks: MutableSequence[float] | None = None  # when given, collects the arrival time of each content event


def known_sum(first: int | None, second: int | None) -> int | None:
    """The sum of the counts that are known; None if neither is."""
    return first if second is None else second + (first or 0)


class Usage(Struct, frozen=True, gc=False):
    """Token counts. None is a count that the service did not give."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None  # a part of `output_tokens`

    def __add__(self, other: Usage) -> Usage:
        return Usage(*map(known_sum, structs.astuple(self), structs.astuple(other)))


class TokenLogprob(Struct, frozen=True, omit_defaults=True):
    token: str
    logprob: float | None  # None for a text's first token
    top: tuple[tuple[str, float], ...] = ()  # the likeliest tokens at its place

    @property
    def likeliest(self) -> tuple[str, float]:
        return max(self.top, key=lambda each: each[1])


class Likelihood(Struct, frozen=True):
    """The score of one of a request's `continuations`."""

    logprob: float
    tokens: int
    greedy: bool | None = None  # each token was the likeliest at its place; None where that is not known


class Reply(Struct, frozen=True, omit_defaults=True):
    message: Message = Message("assistant")
    finish_reason: str | None = None  # "length" when the output limit cut the reply; see also STOP_BEFORE_LIMIT
    usage: Usage = Usage()
    model: str | None = None  # who answered, by the service's word
    logprobs: tuple[TokenLogprob, ...] = ()
    likelihoods: tuple[Likelihood, ...] = ()
    answer: Json = None  # what is graded, where that is not the text: an option's label, for one
    rejected: str | None = None  # "context_length" or "content_filter"
    error: str | None = None  # the server's words for a rejection
    unopened_thought: bool = False  # the text closed a thought that the chat template had opened
    notes: dict[str, Any] | None = None  # further fields for the prediction line
    system_fingerprint: str | None = None  # the build that answered, by the service's word

    @classmethod
    def of(cls, text: str, reasoning: str = "", **fields: Any) -> Reply:
        """A reply of text alone."""
        return cls(Message("assistant", text, reasoning), **fields)

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def reasoning(self) -> str:
        return self.message.reasoning

    @property
    def prediction(self) -> Json:
        return self.text if self.answer is None else self.answer

    @property
    def estimated_tokens(self) -> float:
        """How long it is, also where the service did not count."""
        return self.usage.output_tokens or (len(self.text) + len(self.reasoning)) / 4

    def with_text(self, text: str, **changes: Any) -> Reply:
        return structs.replace(self, message=structs.replace(self.message, content=text), **changes)

    def with_notes(self, **notes: Any) -> Reply:
        return structs.replace(self, notes=(self.notes or {}) | notes)


Send = Callable[[Request], Awaitable[Reply]]  # gets a reply, with retries and pacing


class Transcript(Struct, frozen=True):
    """All that came of asking one question once."""

    replies: list[Reply]  # the model's own, in order
    messages: list[Message] = []  # for an episode with tools or another speaker: all that followed the prompt
    state: Json = None  # of the episode's environment, at its end
    conversation: bool = False  # its replies are stored as `turns`, even if there is only one
    prompt: Prompt | None = None  # what was sent, where the inferencer fitted the question's prompt to the model
    ended_by: str | None = None  # the limit that cut an episode short, such as "max_steps"

    @property
    def last(self) -> Reply:
        return self.replies[-1]

    @property
    def usage(self) -> Usage:
        return sum((reply.usage for reply in self.replies[1:]), self.replies[0].usage)


def as_one_answer(first: Reply, second: Reply) -> Transcript:
    """A judge's two verdicts on one sample, which are stored and graded together."""
    usage = first.usage + second.usage
    return Transcript([Reply(answer=[first.text, second.text], finish_reason="stop", usage=usage, model=second.model)])
