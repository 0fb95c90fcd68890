"""A filled-in dialogue, before a model's meta template shapes it."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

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
