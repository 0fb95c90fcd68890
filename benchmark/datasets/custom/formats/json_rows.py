"""JSON Lines, and the layouts in which one JSON document holds rows."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec

from ....core.errors import ConfigError
from ....openicl.table import encode
from ..records import ROW_LIMIT, DataFile, Header, Record


def read_json(file: DataFile) -> Iterator[Record]:
    """Either ending may hold an object on each line, or one document."""
    start = "".join(file.text(lambda text: [text.read(4096)])).lstrip()
    by_line = not start.startswith("[") and (file.path.suffix.lower() != ".json" or re.search(r"}\s*\n\s*{", start))
    items = None if by_line else _document_items(file)
    decode = _keeping_decimals() if file.decimals_as_text else msgspec.json.Decoder(dict).decode
    header: Header = ()
    for number, item in enumerate(file.lines() if items is None else items, 1):
        if items is None and item.isspace():
            continue
        if len(item) > ROW_LIMIT:
            raise file.too_large(number)
        try:
            row = decode(item)
        except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
            if not isinstance(row := _lenient(item), dict):
                raise file.fault(number, f"{error}. Each row must be one JSON object.") from None
        if row:
            if (names := tuple(row)) != header:
                header = names
            yield number, header, list(row.values())


def _keeping_decimals() -> Callable[[Any], dict[str, Any]]:
    """A decoder for which 1.10 is text, but for inside an object, such as a reference or a schema."""
    decimals: list[str] = []

    def as_typed(decimal: str) -> str:
        decimals.append(decimal)
        return decimal

    decoder = msgspec.json.Decoder(dict, float_hook=as_typed)

    def decode(item: Any) -> dict[str, Any]:
        decimals.clear()
        row: dict[str, Any] = decoder.decode(item)
        if decimals:
            row |= {name: value for name, value in msgspec.json.decode(item).items() if _holds_objects(value)}
        return row

    return decode


def _holds_objects(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_objects, value)))


def _lenient(item: Any) -> Any:
    """Python's own writer emits NaN for a missing value, which JSON does not allow."""
    try:
        return msgspec.json.decode(encode(json.loads(item if isinstance(item, str) else bytes(item))))
    except (ValueError, RecursionError):
        return None


def _document_items(file: DataFile) -> list[Any] | None:
    """The rows, still encoded; None for JSON Lines under the name .json."""
    text = b"".join(piece.encode() for piece in file.text(lambda text: iter(partial(text.read, 2**20), "")))
    try:
        document = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except (msgspec.MsgspecError, RecursionError) as error:
        if "trailing characters" in str(error) and text.lstrip().startswith(b"{"):
            return None
        if isinstance(rows := _lenient(text), list):
            return list(map(encode, rows))
        line = text.count(b"\n", 0, int(place[1])) + 1 if (place := re.search(r"byte (\d+)", str(error))) else None
        raise ConfigError(f"{file.path}{f', line {line}' if line else ''}: {error}. Write a list of objects.") from None
    if isinstance(document, list):
        return document
    if file.likeness(list(document)):
        if rows := _by_column(document):
            return rows
        return [text]
    lists = [name for name, raw in document.items() if re.match(rb"\[\s*{", memoryview(raw))]
    if len(lists) > 1:
        raise ConfigError(f"{file.path} holds several lists of rows ({', '.join(lists)}). Save one as its own file.")
    return msgspec.json.decode(document[lists[0]], type=list[msgspec.Raw]) if lists else list(document.values())


def _by_column(document: dict[str, msgspec.Raw]) -> list[bytes]:
    """pandas writes an object for each column, by row label; `Dataset.to_dict` gives a list for each."""
    if not all(re.match(rb"[\[{]", memoryview(raw)) for raw in document.values()) or "messages" in document:
        return []
    rows: dict[Any, dict[str, msgspec.Raw]] = {}
    for name, raw in document.items():
        cells = msgspec.json.decode(raw, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
        for label, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(label, {})[name] = cell
    return list(map(encode, rows.values()))
