"""The typed records that pass between stages, in the order a question meets them."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

Row = dict[str, Any]
Message = dict[str, Any]  # {"role": "HUMAN" | "BOT" | "SYSTEM", "prompt": text}
Prompt = str | list[Message]
Outcome = Literal["correct", "wrong", "truncated", "unparsed", "rejected", "failed"]
# The finish reason of a reply that ran to the output limit, and that we then cut at a stop string.
STOP_BEFORE_LIMIT = "stop_string"


class Question(Struct, frozen=True):
    """A rendered row. Every field but `id` enters the fingerprint of its answers."""

    id: int
    prompt: Any
    max_out_len: int | None = None
    stop: tuple[str, ...] = ()
    extra: Any = None


class Request(Struct, frozen=True):
    """One call to a model."""

    prompt: Prompt
    max_out_len: int | None = None
    stop: tuple[str, ...] = ()
    repeat: int = 0
    # When given, nothing is generated: the model scores each of these texts after the prompt.
    continuations: tuple[str, ...] = ()


class Timing(Struct):
    """The clock of one attempt, in `time.perf_counter` seconds. The transport fills it in."""

    sent: float
    heard: float | None = None  # when content last arrived
    ticks: Any = None  # give a list or array to collect the arrival time of each content event


class Reply(Struct, frozen=True):
    text: Any = ""
    reasoning: str = ""
    finish_reason: str | None = None  # "length" when the output limit cut the reply; see also STOP_BEFORE_LIMIT
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    rejected: str | None = None  # "context_length" or "content_filter"
    error: str | None = None  # the server's words for a rejection
    unopened_thought: bool = False  # the text closed a thought that the chat template had opened
    extra: dict[str, Any] | None = None  # further fields for the prediction line


class Prediction(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A line of `predictions/<model>/<dataset>.jsonl`. The first seven fields are AISBench's."""

    data_abbr: str
    id: int
    success: bool
    uuid: str
    origin_prompt: Any
    prediction: Any
    gold: Any = None
    repeat: int | None = None
    fingerprint: str | None = None
    reasoning: str = ""
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    seconds: float | None = None
    rejected: str | None = None
    error_info: str | None = None
    unopened_thought: bool = False
    prompt_cut: bool = False  # by the server, as its token count shows


class Grade(Struct, frozen=True):
    """An evaluator's decision on one answer."""

    correct: bool | None = None  # None for metrics that are a degree, such as F1
    scores: dict[str, float] | None = None  # metric -> value; default: the evaluator's metric, 100 or 0
    weights: dict[str, float] | None = None  # metric -> this sample's weight in the mean; default 1
    note: str | None = None
    timed_out: bool = False  # the grader gave up: counted as wrong, and shown
    failed: bool = False  # no decision was possible: the run is incomplete


class SampleScore(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """A line of `grades/<model>/<dataset>.jsonl`: what became of one sample."""

    id: int
    repeat: int
    question: str  # hash of the row, the same in every run; samples that share it are one unit
    outcome: Outcome
    score: float | None = None  # the leading metric, from 0 to 1; None when failed
    answer: str | None = None
    gold: str | None = None
    rule: str | None = None
    span: tuple[int, int] | None = None  # where the answer stands in the prediction
    note: str | None = None
    category: str | None = None
    output_tokens: int | None = None
    line: tuple[int, int] | None = None  # byte offset and size of the prediction line


class Metric(Struct, frozen=True, omit_defaults=True):
    name: str
    value: float
    ci95: tuple[float, float] | None = None
    # For means over questions, on a scale from 0 to 1 between `bounds`:
    questions: float | None = None
    variance: float | None = None  # between questions
    noise: float | None = None  # between repeats of one question; None with one sample each
    bounds: tuple[float, float] = (0, 100)
    in_table: bool = True


class Counts(Struct):
    samples: int = 0
    failed: int = 0
    truncated: int = 0
    rejected: int = 0
    unparsed: int = 0
    grader_timeouts: int = 0
    prompts_cut: int = 0
    misread: int = 0  # replies that a published rule reads otherwise than our extractor
    input_tokens: int | None = None  # None when the server reported no usage
    output_tokens: int | None = None
    cached_tokens: int | None = None
    seconds: float | None = None  # summed over requests

    def add(self, other: Counts) -> None:
        for name in self.__struct_fields__:
            if (amount := getattr(other, name)) is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)


class Result(Struct, frozen=True, kw_only=True):
    """`grades/<model>/<dataset>.json`: one model's scores on one dataset."""

    model: str
    dataset: str
    answers: str | None = None  # the dataset whose prediction file the marks point into, if not this one
    version: str
    mode: str
    metrics: list[Metric]  # over the samples that did not fail
    counts: Counts
    judge_usage: Counts | None = None  # the tokens of the stored verdicts
    questions: int
    repeats: int = 1
    benchmark_questions: int | None = None  # set when the whole benchmark has more
    settings: str | None = None  # key of the model's settings in run.json
    max_out_len: int | None = None
    identical_repeats: bool = False
    confidential: bool = False  # its questions must not be published
    parts: list[Result] = []  # one for each category of the dataset

    @property
    def complete(self) -> bool:
        """Whether the metrics may be quoted."""
        return not self.counts.failed and self.counts.rejected < self.counts.samples
