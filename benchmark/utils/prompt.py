"""A filled-in dialogue, before a model's meta template shapes it."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, structs

from ..core.messages import Message

Section = Literal["begin", "example", "round", "end"]
PromptList = list  # AISBench's name for a list of {role, prompt}


class Turn(Struct, frozen=True, gc=False):
    role: str | None  # None for a bare string
    prompt: str
    section: Section = "round"
    fallback_role: str | None = None
    begin: str | None = None  # replace the role's own
    end: str | None = None
    message: Message | None = None  # where a row gave the whole message, which then goes as it is


Dialogue = str | list[Turn]


def with_system_prompt(dialogue: Dialogue, text: str) -> list[Turn]:
    """The text goes before a system message that is already there, since many chat templates take only one."""
    turns = [Turn("HUMAN", dialogue)] if isinstance(dialogue, str) else dialogue
    if not turns or turns[0].role != "SYSTEM":
        return [Turn("SYSTEM", text, "begin", "HUMAN"), *turns]
    first, joined = turns[0], f"{text}\n\n{turns[0].prompt}"
    message = first.message and structs.replace(first.message, content=joined)
    return [structs.replace(first, prompt=joined, message=message), *turns[1:]]
