"""Conversations in ShareGPT's format, for load tests."""

from __future__ import annotations

import json
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET
from .card import Card
from .load_only import LoadOnly
from .utils.download import Download, Hub
from .utils.files import json_lines, text_lines

_FORMAT = 'It must be a list of {"conversations": [{"from": "human", "value": "..."}, ...]}.'


class _Turn(Struct, gc=False):
    speaker: str = field(name="from")
    value: str


class _Chat(Struct, gc=False):
    conversations: list[_Turn]


def _save(saving: Download) -> None:
    saving.file(CARD.files["test"][0])


CARD = Card(
    folder="sharegpt",
    paper="",
    licence="see that dataset's page",
    source=Hub("anon8231489123/ShareGPT_Vicuna_unfiltered"),
    files={"test": ["ShareGPT_V3_unfiltered_cleaned_split.json", "dummy_conversation.json"]},
    save=_save,
    configs=("sharegpt_gen",),
    summary_rows=(),
)


@LOAD_DATASET.register_module()
class ShareGPTDataset(LoadOnly):
    card = CARD

    @staticmethod
    def read(path: str, disable_shuffle: bool = False, count: int | None = None) -> Iterator[Row]:
        """The shuffle is the same in every run, so that runs on the first N conversations can be compared."""
        file = CARD.file(path)
        chats = list(enumerate(_chats(file), 1))
        if not disable_shuffle:
            random.Random(0).shuffle(chats)
        rows = (_row(_checked(chat, f"{file}, conversation {number}")) for number, chat in chats)
        return islice((row for row in rows if row["question"]), count)


def _chats(file: Path) -> Iterable[Any]:
    """Scraped text may hold half an emoji, which the standard parser lets through."""
    if ".jsonl" in file.suffixes:
        return json_lines(file)
    try:
        chats = json.loads("".join(text_lines(file)))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not JSON: {error}. {_FORMAT}") from None
    return chats if isinstance(chats, list) else [chats]


def _checked(chat: Any, where: str) -> _Chat:
    try:
        return msgspec.convert(chat, _Chat)
    except msgspec.ValidationError as error:
        raise ConfigError(f"{where}: {error}. {_FORMAT}") from None


def _row(chat: _Chat) -> Row:
    """Long chats were split, so some begin with a reply, and some have one side speak twice."""
    questions: list[str] = []
    answers: list[str] = []
    for turn in chat.conversations:
        speaker, text = turn.speaker.strip().lower(), turn.value.encode(errors="replace").decode()
        if speaker == "system" or not text.strip():
            continue
        own = questions if speaker in ("human", "user") else answers
        if (own is questions) == (len(questions) == len(answers)):
            own.append(text)
        elif own:
            own[-1] += "\n" + text
    return {"question": questions, "answer": answers}
