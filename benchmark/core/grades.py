"""What scoring produces: a grade for each answer, and a result for each model and dataset."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from .replies import Usage, known_sum

Row = dict[str, Any]
Outcome = Literal["correct", "wrong", "truncated", "unparsed", "rejected", "failed"]
Confusion = dict[str, dict[str, int]]  # reference -> answer -> samples


class Cell(NamedTuple):
    """As a grade's `pooled`, it gives the result a confusion matrix."""

    reference: str
    answer: str


class Grade(Struct, frozen=True):
    """An evaluator's decision on one answer."""

    correct: bool | None = None  # None for metrics that are a degree, such as F1
    scores: dict[str, float] | None = None  # metric -> value; default: the evaluator's metric, 100 or 0
    weights: dict[str, float] | None = None  # metric -> this sample's weight in the mean; default 1
    note: str | None = None
    timed_out: bool = False  # the grader gave up: counted as wrong, and shown
    failed: bool = False  # no decision was possible: the run is incomplete
    answer: str | None = None  # what to show as the answer, where the evaluator read it itself
    unparsed: bool = False  # it is wrong for being malformed, and is counted apart
    pooled: Any = None  # its part in the evaluator's `pooled_metrics`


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
    episodes_cut: int = 0  # the truncated samples that met a limit on steps or the like, and not the output limit
    grader_timeouts: int = 0
    prompts_cut: int = 0
    prompts_shortened: int = 0  # on purpose, to a limit
    limits_lowered: int = 0  # to fit the server's context
    looping: int = 0
    only_reasoning: int = 0  # finished replies with nothing beside their reasoning
    other_model: int = 0  # failed, since another model gave them
    misread: int = 0  # replies that a published rule reads otherwise than our extractor
    input_tokens: int | None = None  # None when the server reported no usage
    output_tokens: int | None = None
    cached_tokens: int | None = None
    seconds: float | None = None  # summed over requests

    def add_usage(self, usage: Usage) -> None:
        self.input_tokens = known_sum(self.input_tokens, usage.input_tokens)
        self.output_tokens = known_sum(self.output_tokens, usage.output_tokens)
        self.cached_tokens = known_sum(self.cached_tokens, usage.cached_tokens)

    def add(self, other: Counts) -> None:
        for name in self.__struct_fields__:
            if (amount := getattr(other, name)) is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)


class Result(Struct, frozen=True, kw_only=True):
    """`grades/<model>/<dataset>.json`: one model's scores on one dataset."""

    model: str
    dataset: str
    answers: str | None = None  # the dataset whose prediction file the sample scores point into, if not this one
    version: str
    mode: str
    metrics: list[Metric]  # over the samples that did not fail
    counts: Counts
    judge_usage: Counts | None = None  # the tokens of the stored verdicts
    questions: int
    question_set: str | None = None  # a hash of which they were, when the whole benchmark has more
    repeats: int = 1
    benchmark_questions: int | None = None  # set when the whole benchmark has more
    settings: str | None = None  # key of the model's settings in run.json
    user_model: str | None = None  # the model that played the user
    max_out_len: int | None = None
    identical_repeats: bool = False
    one_reply: bool = False  # every question got the same
    own_examples: int = 0  # questions whose prompt showed their own answer, as an example
    answered_by: list[str] = []  # the names in the replies; else the name that was asked for
    system_fingerprints: list[str] = []
    confidential: bool = False  # its questions must not be published
    confusion: Confusion | None = None
    parts: list[Result] = []  # one for each category of the dataset

    @property
    def complete(self) -> bool:
        """Whether the metrics may be quoted."""
        return not self.counts.failed and self.counts.rejected < self.counts.samples
