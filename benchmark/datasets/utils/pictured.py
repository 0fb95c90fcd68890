"""Reads the files of benchmarks with images: the hub's Parquet, JSON Lines beside image files, and VLMEvalKit's TSV."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.images import image_reference
from .download import Download
from .files import csv_rows
from .shards import streamed_records

_LONGEST_INDEX = 64  # in a TSV, an `image` this short is the index of the row that has it
_NUMBERED = tuple(f"image_{number}" for number in range(1, 8))


def pictured_records(files: Iterable[Path], *required: str) -> Iterator[Row]:
    """Each record, with its `options` as a list, and the references of its `images` in place of their columns."""
    for file in files:
        for number, record in enumerate(_tsv_records(file) if file.suffix == ".tsv" else streamed_records(file), 1):
            try:
                if missing := [name for name in required if record.get(name) is None]:
                    raise ConfigError(f"It has no `{missing[0]}`. Use the benchmark's own file.")
                yield with_references(record, file.parent)
            except ConfigError as error:
                raise ConfigError(f"{file}, row {number}: {error}") from None


def with_references(record: Row, folder: Path) -> Row:
    numbered = [record.pop(name, None) for name in _NUMBERED]
    decoded, plain = record.pop("decoded_image", None), record.pop("image", None)
    given = numbered if any(numbered) else as_list(decoded or plain)
    if not any(given):
        raise ConfigError("It has no image. Use the benchmark's own file.")
    images = [image_reference(image, folder) if image else None for image in given]
    while not images[-1]:
        images.pop()
    lettered = [record[letter] for letter in ascii_uppercase if record.get(letter)]
    options = as_list(record.get("options") or record.get("choices")) or lettered
    return record | {"images": images, "options": list(map(str, options))}


def as_list(value: Any) -> list[Any]:
    """These files write a list as Python prints it."""
    if isinstance(value, str) and value.startswith("["):
        try:
            value = ast.literal_eval(value)
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            return [value]
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _tsv_records(file: Path) -> Iterator[Row]:
    def references(record: Row) -> list[str]:
        try:
            return [image_reference(image, file.parent) for image in as_list(record["image"])]
        except ConfigError as error:
            raise ConfigError(f"{file}, index {record['index']}: {error}") from None

    records = [
        record | {"image": references(record)} if len(record["image"]) > _LONGEST_INDEX else record
        for record in csv_rows(file, "index", "image")
    ]
    images = {record["index"]: record["image"] for record in records}
    for record in records:
        image = record["image"] if isinstance(record["image"], list) else images.get(record["image"], record["image"])
        yield {name.upper() if len(name) == 1 else name: value for name, value in record.items()} | {"image": image}


def save_pictured(saving: Download, name: str, rows: Iterable[Row], size: int) -> None:
    """As JSON Lines, with each image in a file, so that no run has to unpack them."""

    def saved(value: Any) -> Any:
        if not (isinstance(value, dict) and isinstance(data := value.get("bytes"), bytes)):
            return value
        path = f"images/{hashlib.sha256(data).hexdigest()[:24]}{Path(value.get('path') or '').suffix}"
        (saving.folder / path).write_bytes(data)
        return path

    (saving.folder / "images").mkdir(exist_ok=True)
    saving.write_lines(name, ({column: saved(value) for column, value in row.items()} for row in rows), size)


def worded(row: Row, choice_prompt: str, open_prompt: str, option_form: str = "{letter}) {option}") -> str:
    """A question's whole text, by the prompt for its kind. The placeholders are AISBench's."""
    options: Sequence[str] = row["options"]
    lettered = dict(zip(ascii_uppercase, options, strict=False))
    choices = "\n".join(option_form.format(letter=letter, option=option) for letter, option in lettered.items())
    prompt = choice_prompt if options else open_prompt
    try:
        return prompt.format(question=row["question"], choices=choices, letters=",".join(lettered))
    except (KeyError, IndexError, ValueError):
        raise ConfigError(
            f"The prompt {prompt!r:.60} may use {{question}}, {{choices}} and {{letters}}. Double any other brace."
        ) from None
