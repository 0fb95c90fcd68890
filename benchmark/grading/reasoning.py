"""Separates a model's reasoning from its answer."""

from __future__ import annotations

import re
from typing import NamedTuple

REVISION = 2


class ThoughtFormat(NamedTuple):
    start: str
    end: str
    answer_tags: tuple[str, str] | None = None  # what the answer is wrapped in


THINK = ThoughtFormat("<think>", "</think>")  # DeepSeek, Qwen, GLM, Kimi K2, Nemotron and most others
# Checked against the reasoning parsers of SGLang, vLLM and llama.cpp.
THOUGHT_FORMATS = (
    THINK,
    ThoughtFormat("<thinking>", "</thinking>"),
    ThoughtFormat("<thought>", "</thought>"),  # EXAONE Deep
    ThoughtFormat("<seed:think>", "</seed:think>"),
    ThoughtFormat("<mm:think>", "</mm:think>"),  # MiniMax M3
    ThoughtFormat("<ernie:think>", "</ernie:think>"),
    *(ThoughtFormat(f"<ifm|{name}>", f"</ifm|{name}>") for name in ("think", "think_fast", "think_faster")),  # K2
    ThoughtFormat("to=self<|message|>", "<|start|>assistant to=user<|message|>", ("", "<|eot|>")),  # Muse
    ThoughtFormat("◁think▷", "◁/think▷"),  # Kimi VL
    ThoughtFormat("<|open|>think<|sep|>", "<|close|>think<|sep|>", ("<|open|>response<|sep|>", "<|close|>response")),
    ThoughtFormat("[THINK]", "[/THINK]"),  # Mistral
    ThoughtFormat("<|begin_of_thought|>", "<|end_of_thought|>", ("<|begin_of_solution|>", "<|end_of_solution|>")),
    ThoughtFormat("<|START_THINKING|>", "<|END_THINKING|>", ("<|START_TEXT|>", "<|END_TEXT|>")),  # Command A
    ThoughtFormat("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
    ThoughtFormat("<|content_thinking|>", "<|content_text|>", ("", "<|end_message|>")),  # Inkling
    ThoughtFormat("<|channel>thought", "<channel|>"),  # Gemma 4
    ThoughtFormat("<|channel|>analysis<|message|>", "<|channel|>final<|message|>", ("", "<|return|>")),  # gpt-oss
)
# Ordinary words, which mark a thought only where a reply opens with the first and has the second.
_IN_WORDS = (
    ThoughtFormat("Here is my thought process:", "Here is my response:"),  # Granite 3
    ThoughtFormat("Here's my thought process:", "Here's my response:"),
)
_BARE_HARMONY = ThoughtFormat("analysis", "assistantfinal")  # gpt-oss, decoded without its special tokens
_OPENINGS = tuple(form.start for form in (*THOUGHT_FORMATS[1:], *_IN_WORDS, _BARE_HARMONY))
THOUGHT_ENDS = tuple(form.end for form in (*THOUGHT_FORMATS, _BARE_HARMONY))
_SHORTEST_END = min(map(len, THOUGHT_ENDS))


def thought_apart(text: str, cut_off: bool) -> tuple[str, str, bool]:
    """As `split_reasoning`, for a model's whole reply in any format."""
    if form := _other_format(text, cut_off):
        opened = text.lstrip().startswith(form.start)
        # Only the opening counts, since a word such as "analysis" may come again.
        body = text.lstrip().removeprefix(form.start)
        thought, _, answer = body.rpartition(form.end) if form.end in body else (body, "", "")
        answer = answer.lstrip()
        if form.answer_tags:
            answer = answer.removeprefix(form.answer_tags[0]).partition(form.answer_tags[1])[0].strip()
        return thought, answer, not opened and bool(thought.strip())
    if cut_off and THINK.start in text and THINK.end not in text:  # in a finished reply, the tag is only mentioned
        answer, _, thought = text.partition(THINK.start)
        return thought, answer.lstrip(), False
    return split_reasoning(text)


def _other_format(text: str, cut_off: bool) -> ThoughtFormat | None:
    """The format whose thought the reply opens with, or closes without having opened it."""
    if (opening := text[:64].lstrip()).startswith(_OPENINGS):
        for form in (*THOUGHT_FORMATS[1:], *_IN_WORDS):
            if opening.startswith(form.start) and (form not in _IN_WORDS or form.end in text):
                return form
        if cut_off and re.match(r"analysis[^\W\d_a-z]", opening):
            return _BARE_HARMONY
    if len(text) < _SHORTEST_END or not any(map(text.__contains__, THOUGHT_ENDS[1:])):
        return None
    for form in (*THOUGHT_FORMATS[1:], _BARE_HARMONY):
        before, closed, after = text.partition(form.end)
        is_quoted = before.endswith(("`", '"', "'")) and after.startswith(before[-1])
        if closed and not is_quoted and (form is _BARE_HARMONY or form.start not in before):
            return form
    return None


def without_thoughts(text: str) -> str:
    """What an extractor or a judge's reader may read: also without the thoughts that follow other text."""
    reply = thought_apart(text, cut_off=False)[1]
    for form in THOUGHT_FORMATS[1:]:
        if form.start in reply:
            reply = split_reasoning(reply, form.start, form.end)[1]
    return reply


def split_reasoning(
    text: str, start: str = THINK.start, end: str = THINK.end, trim: bool = True
) -> tuple[str, str, bool]:
    """The reasoning, the answer, and whether a thought was closed that the text never opened.

    Some chat templates open the thought in the prompt. A thought that begins a line and never closes is no answer.
    """
    if end not in text and (start not in text or not (text.lstrip().startswith(start) or f"\n{start}" in text)):
        return "", text, False
    thoughts: list[str] = []
    answer: list[str] = []
    *closed, tail = text.split(end)
    unopened = bool(closed) and start not in closed[0]
    for piece in closed:
        before, opened, thought = piece.partition(start)
        if opened:
            answer.append(before)
            thoughts.append(thought)
        else:
            thoughts += [*answer, piece]
            answer = []
    before, _, unfinished = tail.partition(start)
    reply = "".join([*answer, before])
    return "".join([*thoughts, unfinished]), reply.lstrip() if trim else reply, unopened
