"""Reads the images in a question file. Each is checked at once, and the row keeps only its reference."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.images import image_reference
from ...openicl.icl_image_template import MARK
from .cells import RowError, structured
from .records import DataFile

NUMBERED_IMAGES = tuple(f"image_{number}" for number in range(10))  # a column for each, as MMMU has
_LONGEST_NAMES = 4096  # characters; a longer cell holds the image itself
_ENDING = r"(?i)(?:(?<=\.(?:png|jpg|gif|bmp|tif))|(?<=\.(?:jpeg|webp|tiff)))"
_AFTER_A_NAME = re.compile(rf'{_ENDING}"?\s*[;,|\n，；、]\s*')
_AFTER_A_URL = re.compile(r"[;,|]?\s*\n\s*|[;,|] +|[，；、]\s*")  # a bare `,` or `;` may be part of it
_BEFORE_A_URL = re.compile(r"(?i)[;,|，；、\s]{1,8}(?=https?://|file://|data:image/)")
_IMAGE_ENDING = re.compile(r"""(?i)\.(?:png|jpe?g|gif|bmp|tiff?|webp)(?:\?\S*)?["'\]\s]*$""")


def is_image(cell: Any) -> bool:
    """Whether a cell of an unknown column names or holds an image."""
    if isinstance(cell, list):
        return bool(cell) and is_image(cell[0])
    if isinstance(cell, dict):
        return isinstance(cell.get("bytes"), bytes) or is_image(cell.get("path") or cell.get("url"))
    return isinstance(cell, str) and (cell.startswith("data:image/") or bool(_IMAGE_ENDING.search(cell[-500:])))


def image_list(cell: Any, file: DataFile) -> list[str]:
    """One image or a list of them. In a spreadsheet, `;`, `,` or a line break may part their names."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        cell = structured(cell)
    given = _names(cell.strip()) if isinstance(cell, str) else cell if isinstance(cell, list) else [cell]
    return [_reference(image, file) for image in given if not _is_empty(image)]


def _names(cell: str) -> Iterator[str]:
    has_later_url = ":" in cell[len("https:") :]  # quick on megabytes of base64, which has no colon
    for piece in _BEFORE_A_URL.split(cell) if has_later_url else [cell]:
        if len(piece) >= _LONGEST_NAMES or piece.startswith("data:"):
            yield piece
        else:
            separator = _AFTER_A_URL if piece.lower().startswith(("http://", "https://")) else _AFTER_A_NAME
            yield from (name.strip('"') for name in separator.split(piece))  # Windows copies a path in quotes


def gather_images(row: Row) -> None:
    """Joins the numbered columns to `images`, and checks that every mark in the question has its image."""
    numbered = [image for name in NUMBERED_IMAGES if name in row for image in row.pop(name) or [None]]
    images = row["images"] = [*row.get("images", ()), *numbered]
    present = {number for number, image in enumerate(images, 1) if image}
    for mark in MARK.finditer(row.get("question", "")):
        if int(mark[1]) not in present:
            raise RowError(f"its question has {mark[0]}, but it has no such image. Add it; images count from 1.")


def _is_empty(image: Any) -> bool:
    if isinstance(image, dict):
        return not any(image.values())
    return not image or image != image or (isinstance(image, str) and image.isspace())  # the second finds NaN


def with_image_references(value: Any, file: DataFile) -> tuple[Any, bool]:
    """A `messages` cell with each image as an `image_url` part that holds its reference; and whether it has any."""
    messages, found = structured(value), False
    for message in messages if isinstance(messages, list) else ():
        parts = message.get("content") if isinstance(message, dict) else None
        for position, part in enumerate(parts if isinstance(parts, list) else ()):
            if isinstance(part, dict) and (image := _image_in(part)):
                detail = part.get("detail") or (image.get("detail") if isinstance(image, dict) else None)
                shown = {"url": _reference(image, file), **({"detail": detail} if detail else {})}
                message["content"][position], found = {"type": "image_url", "image_url": shown}, True
    return messages, found


def _image_in(part: dict[str, Any]) -> Any:
    """In the form of OpenAI's chat or Responses, of Anthropic, or of transformers."""
    if isinstance(source := part.get("source"), dict) and part.get("type") == "image":
        return source.get("url") or f"data:;base64,{source.get('data')}"
    named = (part.get("url") or part.get("path")) if part.get("type") == "image" else None
    return part.get("image_url") or part.get("image") or named


def _reference(image: Any, file: DataFile) -> str:
    try:
        return image_reference(image, file.path.parent)
    except ConfigError as error:
        raise RowError(str(error)) from None
