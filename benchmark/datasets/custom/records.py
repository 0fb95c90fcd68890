"""A user's data file, and what the readers of its formats share."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import ConfigError

ROW_LIMIT = 16 * 2**20  # bytes; about four million tokens of English
QUESTION_NAMES = ("question", "问题", "题目", "题干")
ANSWER_NAMES = (
    *("answer", "answers", "correct_answer", "reference", "reference_answer", "expected_answer", "ground_truth"),
    *("答案", "正确答案", "标准答案", "参考答案"),
)
Header = tuple[str, ...]
Record = tuple[int, Header, Sequence[Any]]  # the row's number as an editor shows it, its columns, its values


def column_key(name: str) -> str:
    """`Max Tokens ` and `max_tokens` are one name."""
    return re.sub(r"[\s_-]+", "_", name.strip().strip("\ufeff*:：").casefold())


@dataclass(frozen=True)
class DataFile:
    path: Path
    expected: frozenset[str] = frozenset()  # column keys, by which the header is told from a title
    encoding: str | None = None
    sheet: str | None = None
    decimals_as_text: bool = False  # so that 1.10 in JSON stays as typed
    takes_encoding: bool = True  # --custom-dataset-encoding applies to it

    def fault(self, number: int, cause: str) -> ConfigError:
        return ConfigError(f"{self.path}, row {number}: {cause}")

    def too_large(self, number: int) -> ConfigError:
        return self.fault(number, f"it is over the limit of {ROW_LIMIT >> 20} MiB for one row. Shorten or split it.")

    def text(self, pieces: Callable[[io.TextIOWrapper], Iterable[str]]) -> Iterator[str]:
        """Every kind of line ending reads as a newline, also inside a cell."""
        with open(self.path, "rb") as raw:
            encoding = self.encoding or json.detect_encoding(raw.read(4)).removesuffix("-sig")  # by its mark
        try:
            with open(self.path, encoding=encoding) as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield from pieces(file)
        except LookupError:
            raise ConfigError(f"--custom-dataset-encoding: there is no text encoding `{encoding}`.") from None
        except UnicodeError:
            with open(self.path, encoding=encoding if encoding == "utf-8" else "latin-1", errors="replace") as file:
                number = next((number for number, line in enumerate(file, 1) if "\ufffd" in line), 1)
            flag = ", or name its encoding with --custom-dataset-encoding (gbk, cp1252, ...)"
            fix = f"Save it as UTF-8{flag if self.takes_encoding else ''}."
            raise self.fault(number, f"it is not {encoding.upper()} text. {fix}") from None

    def lines(self) -> Iterator[str]:
        for number, line in enumerate(self.text(lambda file: iter(partial(file.readline, ROW_LIMIT + 1), "")), 1):
            if len(line) > ROW_LIMIT:
                raise self.too_large(number)
            yield line

    def likeness(self, cells: Sequence[Any]) -> int:
        """How many of the expected columns a line names. No later line outranks `question` and another."""
        named = self.expected.intersection(column_key(cell) for cell in cells if len(str(cell)) < 200)
        return len(self.expected) if len(named) > 1 and not named.isdisjoint(QUESTION_NAMES) else len(named)


def as_text(value: Any) -> str:
    """A value as its author typed it: workbooks and data frames hold 7 as 7.0, and nothing as NaN."""
    if isinstance(value, float):
        return "" if value != value else f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, (list, dict)):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):  # some writers of Parquet do not mark a column as text
        return value.decode(errors="replace")
    return "" if value is None else str(value)
