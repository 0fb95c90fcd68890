"""Finds what each column of a question file means, and reads a record accordingly."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from ...core.errors import suggestion
from ...core.grades import Row
from .cells import RowError, choice_list, json_object, message_list, output_limit, paragraphs, structured
from .image_cells import NUMBERED_IMAGES, gather_images, image_list, with_image_references
from .records import ANSWER_NAMES, QUESTION_NAMES, DataFile, Header, as_text, column_key
from .tool_cells import tool_list, with_openai_calls


class Column(NamedTuple):
    names: tuple[str, ...]  # the headers that say so, best first, as `column_key` writes them
    # A "prompt" column is shown by the template. A "request" column is sent as a field of that name.
    use: Literal["prompt", "request", "other"]
    read: Callable[[Any, DataFile], Any] | None = None  # from a cell to the row's value; None where `Layout` does that


_OPTION_WORDS = ("option", "choice", "candidate", "opt", "选项")


def _option_names(position: int, first_number: int = 1) -> tuple[str, ...]:
    letter = ascii_uppercase[position].lower()
    lettered = [f"{word}{gap}{letter}" for word in (*_OPTION_WORDS, "answer") for gap in ("_", "")]
    numbered = [f"{word}{gap}{position + first_number}" for word in _OPTION_WORDS for gap in ("_", "")]
    return (letter, *lettered, *numbered)


_IMAGE_ENDINGS = ("s", "", "_path", "_paths", "_url", "_urls", "_file", "_files", "_base64")
_IMAGE_NAMES = (*(word + ending for word in ("image", "img") for ending in _IMAGE_ENDINGS), "图片")
# By meaning, which is the row's key and the user's word in --custom-dataset-columns.
COLUMNS: dict[str, Column] = {
    "question": Column(QUESTION_NAMES, "prompt"),
    "messages": Column(("messages",), "prompt"),
    "answer": Column(ANSWER_NAMES, "other"),
    "choices": Column(("choices", "options", "candidates", "选项"), "other"),
    **{letter: Column(_option_names(position), "prompt") for position, letter in enumerate(ascii_uppercase)},
    "category": Column(("category", "subject", "类别", "分类", "科目"), "other", lambda cell, _: as_text(cell).strip()),
    "max_out_len": Column(("max_tokens", "max_out_len"), "other", lambda cell, _: output_limit(cell)),
    "system": Column(("system", "system_prompt", "系统提示"), "prompt", lambda cell, _: as_text(cell)),
    "context": Column(("context", "contexts", "上下文", "背景"), "prompt", lambda cell, _: paragraphs(cell)),
    "passage": Column(("passage", "passages", "材料", "文章"), "prompt", lambda cell, _: paragraphs(cell)),
    "images": Column(_IMAGE_NAMES, "prompt", image_list),
    **{name: Column((name, name.replace("_", "")), "other", image_list) for name in NUMBERED_IMAGES},
    "schema": Column(("schema", "json_schema"), "other", lambda cell, _: structured(cell)),
    "response_format": Column(("response_format",), "request", lambda cell, _: json_object("response_format", cell)),
    "tools": Column(("tools",), "request", lambda cell, _: tool_list(cell)),
    "tool_choice": Column(("tool_choice",), "request", lambda cell, _: structured(as_text(cell).strip())),
    "tool_calls": Column(("tool_calls", "expected_tool_calls"), "other", lambda cell, _: cell),
    "should_call_tool": Column(("should_call_tool",), "other", lambda cell, _: cell),
}
_OF_A_HEADER = ("question", "messages", "answer", "choices", "category", "max_out_len", *ascii_uppercase)


def expected_columns(columns: Mapping[str, Column], mapping: Mapping[str, str]) -> frozenset[str]:
    """The names that mark a header. A lone letter does not: it may be an answer."""
    known = (name for meaning in _OF_A_HEADER for name in columns[meaning].names if name.upper() != meaning)
    return frozenset((*known, *map(column_key, mapping.values())))


@lru_cache(maxsize=1024)
def category_key(name: str) -> str:
    """`Maths`, `maths` and `maths.` are one subject."""
    return " ".join(normalize("NFKC", name).casefold().rstrip(".。").split())


class Layout:
    """The positions of one header's columns. `mapping` gives the user's name for a meaning."""

    def __init__(self, header: Header, file: DataFile, columns: Mapping[str, Column], mapping: Mapping[str, str]):
        self.header, self._file, self._mapping = header, file, mapping
        self._keys = [column_key(name) for name in header]
        self._free = set(self._keys) - {column_key(name) for name in mapping.values()}
        names = {meaning: column.names for meaning, column in columns.items()}
        if not self._free.isdisjoint(_option_names(0, first_number=0)[-2 * len(_OPTION_WORDS) :]):
            names |= {letter: _option_names(place, first_number=0) for place, letter in enumerate(ascii_uppercase)}
        found = {meaning: self._find(meaning, names[meaning]) for meaning in columns}
        letters = [found.pop(letter) for letter in ascii_uppercase]
        count = letters.index(None) if None in letters else len(letters)
        self._gap, self._past_gap = count, [p for p in letters[count + 1 : count + 2] if p is not None]
        self.options: list[int] = [position for position in letters[:count] if position is not None and count > 1]
        self.places = {meaning: position for meaning, position in found.items() if position is not None}
        self.question, self.messages, self.answer = found["question"], found["messages"], found["answer"]
        self._cells = [(name, place, read) for name, place in self.places.items() if (read := columns[name].read)]
        self._has_images = not self.places.keys().isdisjoint(("images", *NUMBERED_IMAGES))
        used = {*self.places.values(), *self.options}
        self.others = [(name, position) for position, name in enumerate(header) if name and position not in used]
        self.places |= dict(zip(ascii_uppercase, self.options, strict=False))

    def _find(self, meaning: str, names: Sequence[str]) -> int | None:
        mapped = self._mapping.get(meaning)
        for name in [column_key(mapped)] if mapped else filter(self._free.__contains__, names):
            found = [position for position, key in enumerate(self._keys) if key == name]
            exact = [position for position in found if self.header[position] == mapped]
            if len(found := exact or found) > 1:
                raise RowError(f"two columns are called `{self.header[found[0]]}`. Rename one of them.")
            if found:
                return found[0]
        return None

    @property
    def numbers_options_from_one(self) -> bool:
        return bool(self.options) and self._keys[self.options[0]].endswith("1")

    def lacks(self, meaning: str) -> RowError:
        name = self._mapping.get(meaning, meaning)
        columns = ", ".join(name[:40] for name in self.header[:20] if name)
        fix = f"Name the column with --custom-dataset-columns {meaning}=COLUMN."
        return RowError(f"there is no column `{name}`, only: {columns}.{suggestion(name, self.header[:200])} {fix}")

    def check_mapping(self) -> None:
        for meaning in self._mapping:
            if self._find(meaning, ()) is None and meaning not in ascii_uppercase[2:]:
                raise self.lacks(meaning)

    def option_texts(self, values: Sequence[Any]) -> list[str]:
        if self.options:
            if self._past_gap and any(as_text(values[position]).strip() for position in self._past_gap):
                raise self.lacks(ascii_uppercase[self._gap])
            given: Sequence[Any] = [values[position] for position in self.options]
        elif "choices" in self.places:
            given = choice_list(values[self.places["choices"]])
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
            given, shows_images = with_image_references(with_openai_calls(values[self.messages]), self._file)
            messages = row["messages"] = message_list(given)
            if shows_images:
                row["images"] = []  # none beside those of its messages
            if messages[-1]["role"] == "assistant":  # as in fine-tuning files, the reply is the reference
                reply = messages.pop()
                answer = reply.get("content") if answer in (None, "") else answer
                row |= {"tool_calls": reply["tool_calls"]} if reply.get("tool_calls") else {}
            if not messages or messages[-1]["role"] not in ("user", "tool"):
                raise RowError("`messages` must end with the user's turn, or with one reference reply after it.")
        elif (position := self.messages if self.question is None else self.question) is not None:
            text = row["question"] = text if type(text := values[position]) is str else as_text(text)
            if not text.strip():
                raise RowError(f"`{self.header[position]}` is empty. Fill it in, or delete the row.")
        for meaning, position, read in self._cells:
            if meaning != "tool_calls" or not row.get(meaning):  # a closing message may have given them
                row[meaning] = read(values[position], self._file)
        if self._has_images:
            gather_images(row)
        return row, answer
