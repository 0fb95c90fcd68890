"""Templates whose questions show images."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import structs

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.images import Image, image_of
from ..core.messages import Message, Part, Text
from ..core.registry import ICL_PROMPT_TEMPLATES
from ..utils.prompt import Dialogue, Turn
from .icl_prompt_template import PromptTemplate

Placing = Literal["marks", "before", "after"]
MARK = re.compile(r"<image[ _]?(\d{1,3})>")
_BARE_MARK = "<image>"  # as LLaVA's data has it


def with_images(dialogue: Dialogue, references: Sequence[str | None], place: Placing = "marks") -> Dialogue:
    """The dialogue with the images in its last turn of the user's. A None keeps the numbers of those after it."""
    if not any(references):
        return dialogue
    turns = [Turn("HUMAN", dialogue)] if isinstance(dialogue, str) else list(dialogue)
    asking = [position for position, turn in enumerate(turns) if turn.role in ("HUMAN", None)]
    if not asking:
        raise ConfigError("The images have no place: the prompt needs a turn with the role HUMAN.")
    turn = turns[asking[-1]]
    images = {number: image_of(reference) for number, reference in enumerate(references, 1) if reference}
    given = turn.message or Message("user", turn.prompt)
    parts = _placed(given.parts, images, place)
    turns[asking[-1]] = structs.replace(turn, message=structs.replace(given, content=parts))
    return turns


def _placed(parts: Sequence[Part], images: dict[int, Image], place: Placing) -> tuple[Part, ...]:
    """An image takes the place of its first mark, such as `<image 2>`. Later marks refer to it, and stay as text."""
    if place != "marks":
        return (*images.values(), *parts) if place == "before" else (*parts, *images.values())
    if sum(part.text.count(_BARE_MARK) for part in parts if isinstance(part, Text)) == len(images):
        return _in_order(parts, iter(images.values()))
    unplaced, placed = dict(images), list[Part]()
    for part in parts:
        if not isinstance(part, Text):
            placed.append(part)
            continue
        start = 0
        for mark in MARK.finditer(part.text):
            if image := unplaced.pop(int(mark[1]), None):
                # Where there are several, a later mark needs to tell which is meant.
                placed += [Text(part.text[start : mark.end() if len(images) > 1 else mark.start()]), image]
                start = mark.end()
        placed.append(Text(part.text[start:]))
    return (*unplaced.values(), *filter(_shows_something, placed))


def _in_order(parts: Sequence[Part], images: Iterator[Image]) -> tuple[Part, ...]:
    placed = list[Part]()
    for part in parts:
        if isinstance(part, Text):
            first, *later = part.text.split(_BARE_MARK)
            placed += [Text(first), *(each for text in later for each in (next(images), Text(text)))]
        else:
            placed.append(part)
    return tuple(filter(_shows_something, placed))


def _shows_something(part: Part) -> bool:
    return not isinstance(part, Text) or bool(part.text.strip())


@ICL_PROMPT_TEMPLATES.register_module()
class ImagePromptTemplate(PromptTemplate):
    """A `PromptTemplate` that also shows the row's `images`: at their marks, or before or after the text."""

    may_show_images = True

    def __init__(
        self, template: Any, place: Placing = "marks", ice_token: str | None = None, sep_token: str | None = None
    ) -> None:
        if place not in ("marks", "before", "after"):
            raise ConfigError(f"`place` cannot be `{place}`. Choose from: marks, before, after.")
        super().__init__(template, ice_token, sep_token)
        self.place = place

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        return with_images(super().render(row, examples, label), _images(row), self.place)

    def render_example(self, row: Row, label: Any = None) -> Dialogue:
        return with_images(super().render_example(row, label), _images(row), self.place)


def _images(row: Row) -> Sequence[Any]:
    """A user's loader may give one image, in place of a list."""
    given = row.get("images") or row.get("image") or ()
    return given if isinstance(given, (list, tuple)) else [given]
