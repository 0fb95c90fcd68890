"""Reads one problem's tests from its line in the file, when they are due."""

from __future__ import annotations

import base64
import pickletools
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from ...core.grades import Row

_MOST_BYTES = 1 << 30  # of one problem's tests, unpacked
_FRAMING = frozenset(("PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "STOP"))


class UnreadableTests(Exception):
    pass


class Place(dict[str, Any]):
    """The `file`, `offset` and `size` of a problem's line, as the loader gives them.

    A row is pickled twice. The table of rows keeps only the place. What comes out of the table takes the line along
    when it is pickled again, for a Ray worker on a host that lacks the file.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return _Travelling, (dict(self),)


class _Travelling(dict[str, Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return dict, ({**self, "line": _line(self)},)
        except OSError:  # `read_cases` then reports it
            return dict, ({**self},)


def _line(place: Mapping[str, Any]) -> bytes:
    with open(place["file"], "rb") as file:
        file.seek(place["offset"])
        return file.read(place["size"])


class Case(Struct):
    input: str
    output: str


class _Stored(Struct):
    question_id: str
    public_test_cases: str
    private_test_cases: msgspec.Raw
    metadata: str = "{}"


class _Metadata(Struct):
    func_name: str | None = None


def read_cases(row: Row) -> Iterator[tuple[str | None, Case]]:
    """Each test with the name of the function to call, if any. Private tests are unpacked only once reached."""
    place = row["tests_at"]
    try:
        stored = msgspec.json.decode(place.get("line") or _line(place), type=_Stored)
        if stored.question_id != row["question_id"]:
            raise ValueError("the file has changed")
        function = msgspec.json.decode(stored.metadata or "{}", type=_Metadata).func_name
        public = _cases(stored.public_test_cases)
        yield from ((function, case) for case in public)
        private = _cases(msgspec.json.decode(stored.private_test_cases, type=str))
        if not public and not private:
            raise ValueError("there are none")
        yield from ((function, case) for case in private)
    except (OSError, ValueError, zlib.error, msgspec.MsgspecError) as error:
        raise UnreadableTests(f"Cannot read the tests of {row['question_id']} in {place['file']}: {error}.") from None


def _cases(text: str) -> list[Case]:
    """JSON, or that text pickled, compressed and in base64."""
    if text and not text.lstrip().startswith("["):
        unpacker = zlib.decompressobj()
        pickled = unpacker.decompress(base64.b64decode(text), _MOST_BYTES)
        if unpacker.unconsumed_tail:
            raise ValueError(f"they are larger than {_MOST_BYTES >> 20} MB")
        text = _pickled_text(pickled)
    return msgspec.json.decode(text or "[]", type=list[Case])


def _pickled_text(pickled: bytes) -> str:
    """The pickle is parsed and never loaded, so it can run nothing."""
    text: Any = None
    for opcode, argument, _ in pickletools.genops(pickled):
        if opcode.name not in _FRAMING:
            if text is not None or "UNICODE" not in opcode.name:
                raise ValueError("their pickle holds more than a text")
            text = argument
    if text is None:
        raise ValueError("their pickle is empty")
    return str(text)
