"""Reads the value in one cell of a question file."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

from ...core.messages import from_openai
from ...grading.json_values import schema_fault
from .records import as_text

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_NUMPY_ARRAY = re.compile(r"array\((\[[^\]]*\])(?:,\s+dtype=\w+)?\)")


class RowError(Exception):
    """The cause and the fix; the caller knows the file and the row."""


def shown(value: Any) -> str:
    text = as_text(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")


def structured(value: Any) -> Any:
    """A list or an object in a cell is written as JSON, or as Python or NumPy prints it."""
    if isinstance(value, str):
        text = _NUMPY_ARRAY.sub(r"\1", value.strip())
        if "".join(_QUOTED.sub("", text).split()) == "[]":  # NumPy prints no commas
            text = f"[{','.join(_QUOTED.findall(text))}]"
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                return parse(text)
    return value


def output_limit(value: Any) -> int | None:
    if not (text := as_text(value).strip().removesuffix(".0")):
        return None
    if not text.isdecimal() or len(text) > 12 or not int(text):
        raise RowError(f"`max_tokens` is {shown(text)}. It must be a whole number of at least 1.")
    return int(text)


def paragraphs(value: Any) -> str:
    """A text, or a list of them, such as retrieved passages."""
    return "\n\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def json_object(name: str, value: Any) -> dict[str, Any] | None:
    if not as_text(value).strip():
        return None
    if not isinstance(found := structured(value), dict):
        raise RowError(f"`{name}` is {shown(value)}. It must be a JSON object.")
    return found


def json_schema(value: Any) -> dict[str, Any] | None:
    schema = json_object("schema", value)
    if schema and (fault := schema_fault(schema)):
        raise RowError(f"its schema is not a usable JSON Schema: {fault}.")
    return schema


def choice_list(value: Any) -> Sequence[Any]:
    choices = structured(value) if value else []
    if isinstance(choices, dict) and "text" in choices:
        choices = choices["text"]
    elif isinstance(choices, dict) and "".join(sorted(map(str, choices))).upper() == ascii_uppercase[: len(choices)]:
        choices = [choices[letter] for letter in sorted(choices)]
    if not isinstance(choices, (list, tuple)) or len(choices) > len(ascii_uppercase):
        raise RowError(f'the options are {shown(value)}. Write a list of at most 26, such as ["red", "blue"].')
    return choices


def message_list(value: Any) -> list[dict[str, Any]]:
    given = structured(value)
    if not (isinstance(given, list) and given and all(isinstance(message, dict) for message in given)):
        raise RowError("`messages` must list objects with a `role` and text as `content`.")
    messages = []
    for message in given:
        content = message.get("content")
        if isinstance(content, list) and all(isinstance(part, dict) and part.get("text") for part in content):
            content = "\n".join(str(part["text"]) for part in content)
        others = {name: item for name, item in message.items() if name not in ("role", "content") and item is not None}
        messages.append({"role": str(message.get("role")).lower(), "content": content, **others})
        try:
            from_openai(messages[-1])
        except ValueError as error:
            raise RowError(f"In `messages`: {error}") from None
    return messages
