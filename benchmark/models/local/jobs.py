"""Requests in tokens, and what an engine does with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

Tokens = list[int]
ProtocolSampling = tuple[tuple[str, float], ...]  # the values that a request's benchmark fixes, by name


@dataclass(eq=False)
class LikelihoodJob:
    number: int
    sequences: list[Tokens]  # the prompt with each continuation
    start: int  # the first token that is scored
    dropped: int = 0
    greedy: list[bool] = field(default_factory=list)  # for each sequence, once it is scored


@dataclass(eq=False)
class Generation:
    number: int
    tokens: Tokens  # the prompt, and then the reply as it grows
    start: int  # where the reply begins
    limit: int
    seed: int
    stops: tuple[str, ...] = ()
    opening: str = ""  # the tag of a thought that the prompt has opened
    thinking: bool = False
    dropped: int = 0
    protocol: ProtocolSampling = ()
    finish_reason: str | None = None
    seen: set[int] = field(default_factory=set)  # kept only for a repetition penalty

    @property
    def sequences(self) -> list[Tokens]:
        return [self.tokens]

    @property
    def produced(self) -> int:
        return len(self.tokens) - self.start


Work = LikelihoodJob | Generation
Emit = Callable[[Generation, int], None]  # takes a row's next token, and may finish the row


class Engine(Protocol):
    def order(self, job: Work) -> Any:
        """A sort key that brings together the jobs that are cheap together."""

    def fitting(self, jobs: Sequence[Work]) -> int:
        """How many of the first jobs make one pass; at least one."""

    def score(self, jobs: Sequence[LikelihoodJob]) -> list[list[float]]:
        """Each job's log-likelihoods."""

    def generate(self, joining: Sequence[Generation], emit: Emit) -> None:
        """Make progress on these rows, or if there are none, on the unfinished rows that joined before."""

    def forget(self) -> None:
        """Drop every row and every cached key."""


def common_length(first: Sequence[Any], *others: Sequence[Any]) -> int:
    """The length of the prefix that all share."""
    low, high = min([first, *others]), max([first, *others])  # type: ignore[type-var]
    return next((place for place, (a, b) in enumerate(zip(low, high, strict=False)) if a != b), len(low))
