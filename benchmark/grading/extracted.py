"""An extracted answer: a plain string to users' code, which also knows how it was found."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
SECOND_OPINIONS: dict[Callable[..., Any], Callable[[str], str]] = {}  # by published rule


class Extracted(str):
    rule: str
    span: tuple[int, int] | None  # in the text that the extractor was given
    stated: bool  # the reply declared it as its answer; only such an answer counts in a cut-off reply

    def __new__(cls, text: str, rule: str = "", span: tuple[int, int] | None = None, stated: bool = True) -> Extracted:
        answer = super().__new__(cls, text)
        answer.rule, answer.span, answer.stated = rule, span, stated
        return answer


def is_stated(answer: Any) -> bool:
    """Whether the reply declared this answer. What a user's postprocessor returns is taken to be."""
    return answer.stated if isinstance(answer, Extracted) else True


def published_rule(second_opinion: Callable[[str], str]) -> Callable[[Function], Function]:
    """Marks a postprocessor that keeps a published rule exactly, faults included.

    A run counts the replies that `second_opinion`, our own extractor, reads otherwise.
    """

    def mark(function: Function) -> Function:
        SECOND_OPINIONS[function] = second_opinion
        return function

    return mark
