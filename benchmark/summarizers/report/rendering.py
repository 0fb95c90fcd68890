"""Renders the texts of prediction lines for a page, as far as its allowance goes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct

Span = tuple[int, int] | None

_ALLOWANCE = 12_000_000  # characters in a page, which take a second or two
_LONGEST_TEXT = 500_000
_QUESTION = 3_000  # characters at a prompt's end; examples and documents come before
_SIGNS = (b"*", b"`", b"#", b"|", b"\\\\")  # the last is a backslash, in JSON
_ALL_BUT_DOLLARS = bytes(set(range(256)) - set(b"$\n"))


class _Turn(Struct):
    prediction: Any = None
    reasoning: Any = None


class _Line(_Turn):
    origin_prompt: Any = None
    input: Any = None  # the prompt, in the line of a failed request
    turns: list[_Turn] = []


_decode = msgspec.json.Decoder(_Line).decode


def _may_hold_markup(lines: bytes) -> bool:
    """Far quicker than decoding them, which a run of one-letter replies could not afford."""
    if any(sign in lines for sign in _SIGNS):
        return True
    return b"$" in lines and b"$$" in lines.translate(None, _ALL_BUT_DOLLARS)  # one alone in a line is no formula


class Renderer:
    def __init__(self) -> None:
        self._left = _ALLOWANCE
        self.ran_out = False

    def batch(self, lines: bytes, numbers: Sequence[int], span_of: Callable[[int], Span]) -> dict[int, Any]:
        """By each line's place in the batch: its texts as HTML, under their own names, and its prompt's formulas."""
        rendered: dict[int, Any] = {}
        if self.ran_out or not _may_hold_markup(lines):
            return rendered
        for place, line in enumerate(lines.split(b"\n")):
            if self._left < 0:
                self.ran_out = True
            elif _may_hold_markup(line) and (texts := self._line(line, span_of(numbers[place]))):
                rendered[place] = texts
        return rendered

    def _line(self, text: bytes, answer: Span) -> dict[str, Any]:
        from .markup import formulas

        try:
            line = _decode(text)
        except (msgspec.MsgspecError, UnicodeError):
            return {}
        question = _last_text(line.origin_prompt or line.input)[-_QUESTION:]
        typeset = formulas(question)
        self._left -= len(question) if typeset else 0
        turns = [self._turn(turn, None) for turn in line.turns[:-1]]
        found = {"turns": turns if any(turns) else None, "formulas": typeset}
        return self._turn(line, answer) | {name: value for name, value in found.items() if value}

    def _turn(self, turn: _Turn, answer: Span) -> dict[str, str]:
        from .markup import render

        found = {}
        for name, text, span in (("prediction", turn.prediction, answer), ("reasoning", turn.reasoning, None)):
            if isinstance(text, str) and len(text) <= _LONGEST_TEXT:
                self._left -= len(text)
                if markup := render(text, span):
                    found[name] = markup
        return found


def _last_text(prompt: Any) -> str:
    if isinstance(prompt, list):
        return next(filter(None, map(_last_text, reversed(prompt))), "")
    if isinstance(prompt, dict):
        return _last_text(prompt.get("prompt") or prompt.get("text"))
    return prompt if isinstance(prompt, str) else ""
