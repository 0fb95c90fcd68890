"""Finds what each column of a question file means, and reads a record accordingly."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from string import ascii_uppercase
from typing import Any
from unicodedata import normalize

from ...core.errors import suggestion
from ...core.grades import Row
from ...core.messages import from_openai
from .records import Header, as_text, column_key

# What a column means -> the names that say so, best first.
NAMES: dict[str, tuple[str, ...]] = {
    "question": ("question",),
    "messages": ("messages",),
    "answer": ("answer",),
    "choices": ("choices", "options"),
    "category": ("category", "subject"),
    "max_tokens": ("max_tokens", "max_out_len"),
    **{
        letter: tuple(f"{prefix}{letter.lower()}" for prefix in ("", "option_", "option", "choice_", "choice", "选项"))
        for letter in ascii_uppercase
    },
}
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


class RowError(Exception):
    """The cause and the fix; the caller knows the file and the row."""


def expected_columns(mapping: Mapping[str, str]) -> frozenset[str]:
    """The names that mark a header. A lone letter does not: it may be an answer."""
    known = (name for names in NAMES.values() for name in names if len(name) > 1)
    return frozenset((*known, *map(column_key, mapping.values())))


@lru_cache(maxsize=1024)
def category_key(name: str) -> str:
    """`Maths`, `maths` and `maths.` are one subject."""
    return " ".join(normalize("NFKC", name).casefold().rstrip(".。").split())


def output_limit(value: Any) -> int | None:
    if not (text := as_text(value).strip().removesuffix(".0")):
        return None
    if not text.isdecimal() or len(text) > 12 or not int(text):
        raise RowError(f"`max_tokens` is {shown(text)}. It must be a whole number of at least 1.")
    return int(text)


def shown(value: Any) -> str:
    text = as_text(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")


class Layout:
    """The positions of one header's columns. `mapping` gives the user's name for a meaning."""

    def __init__(self, header: Header, mapping: Mapping[str, str], needs_question: bool) -> None:
        self.header, self._mapping = header, mapping
        self._keys = [column_key(name) for name in header]
        self._claimed = {column_key(name) for name in mapping.values()}
        self.question, self.messages, self.answer, self.choices, self.category, self.limit = (
            self._find(meaning) for meaning in ("question", "messages", "answer", "choices", "category", "max_tokens")
        )
        if needs_question and self.question is None and self.messages is None:
            raise self.lacks("question")
        letters = [self._find(letter) for letter in ascii_uppercase]
        count = letters.index(None) if None in letters else len(letters)
        self._gap, self._past_gap = count, [p for p in letters[count + 1 : count + 2] if p is not None]
        self.options: list[int] = [position for position in letters[:count] if position is not None and count > 1]
        used = {self.question, self.messages, self.answer, self.choices, self.category, self.limit, *self.options}
        self.others = [(name, position) for position, name in enumerate(header) if name and position not in used]

    def _find(self, meaning: str) -> int | None:
        mapped = self._mapping.get(meaning)
        for name in [column_key(mapped)] if mapped else [n for n in NAMES[meaning] if n not in self._claimed]:
            found = [position for position, key in enumerate(self._keys) if key == name]
            exact = [position for position in found if self.header[position] == mapped]
            if len(found := exact or found) > 1:
                raise RowError(f"two columns are called `{self.header[found[0]]}`. Rename one of them.")
            if found:
                return found[0]
        return None

    def lacks(self, meaning: str) -> RowError:
        name = self._mapping.get(meaning, meaning)
        columns = ", ".join(name[:40] for name in self.header[:20] if name)
        fix = f"Name the column with --custom-dataset-columns {meaning}=COLUMN."
        return RowError(f"there is no column `{name}`, only: {columns}.{suggestion(name, self.header[:200])} {fix}")

    def check_mapping(self) -> None:
        for meaning in self._mapping:
            if self._find(meaning) is None and meaning not in ascii_uppercase[2:]:
                raise self.lacks(meaning)

    def option_texts(self, values: Sequence[Any]) -> list[str]:
        if self.options:
            if self._past_gap and any(as_text(values[position]).strip() for position in self._past_gap):
                raise self.lacks(ascii_uppercase[self._gap])
            given: Sequence[Any] = [values[position] for position in self.options]
        elif self.choices is not None:
            given = _choice_list(values[self.choices])
        else:
            return []
        texts = [text if type(text) is str else as_text(text) for text in given]
        while texts and not texts[-1].strip():
            texts.pop()
        if not all(map(str.strip, texts)):
            empty = next(letter for letter, text in zip(ascii_uppercase, texts, strict=False) if not text.strip())
            raise RowError(f"option {empty} is empty, but a later one is not. Fill it in, or move the later ones up.")
        return texts

    def read(self, values: Sequence[Any]) -> tuple[Row, Any]:
        """The row without its options, and its answer as written."""
        row: Row = {name: values[position] for name, position in self.others} if self.others else {}
        answer = None if self.answer is None else values[self.answer]
        if self.messages is not None and values[self.messages]:
            messages = row["messages"] = _messages(values[self.messages])
            if messages[-1]["role"] == "assistant":  # as in fine-tuning files, the reply is the reference
                reply = messages.pop().get("content")
                answer = reply if answer in (None, "") else answer
            if not messages or messages[-1]["role"] not in ("user", "tool"):
                raise RowError("`messages` must end with the user's turn, or with one reference reply after it.")
        elif (position := self.messages if self.question is None else self.question) is not None:
            text = row["question"] = text if type(text := values[position]) is str else as_text(text)
            if not text.strip():
                raise RowError(f"`{self.header[position]}` is empty. Fill it in, or delete the row.")
        if self.category is not None:
            row["category"] = as_text(values[self.category]).strip()
        if self.limit is not None:
            row["max_out_len"] = output_limit(values[self.limit])
        return row, answer


def structured(value: Any) -> Any:
    """A list in a cell is written as JSON, or as Python or NumPy prints it."""
    if isinstance(value, str):
        if "".join(_QUOTED.sub("", value).split()) == "[]":  # NumPy prints no commas
            value = f"[{','.join(_QUOTED.findall(value))}]"
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
                return parse(value.strip())
    return value


def _choice_list(value: Any) -> Sequence[Any]:
    choices = structured(value) if value else []
    if isinstance(choices, dict) and "text" in choices:
        choices = choices["text"]
    elif isinstance(choices, dict) and "".join(sorted(map(str, choices))).upper() == ascii_uppercase[: len(choices)]:
        choices = [choices[letter] for letter in sorted(choices)]
    if not isinstance(choices, (list, tuple)) or len(choices) > len(ascii_uppercase):
        raise RowError(f'the options are {shown(value)}. Write a list of at most 26, such as ["red", "blue"].')
    return choices


def _messages(value: Any) -> list[dict[str, Any]]:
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
