"""What a kind of question decides: how its reference is read, how it is asked and how it is graded."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec import Struct

from ....core.grades import Row
from ..cells import RowError
from ..columns import Column, Layout
from ..records import as_text

NO_ANSWER = "the answer is empty. Fill it in, or delete the row."


class Parsed(Struct, gc=False):
    number: int
    layout: Layout
    row: Row
    options: list[str]
    answer: Any  # as written


@dataclass(frozen=True)
class Settings:
    """What the user said about a file's answers."""

    answer_format: str | None = None
    schema: dict[str, Any] | None = None
    in_cells: bool = False  # the format holds only text, so a list or an object is written into its cell
    padded: bool = False  # the format cannot tell an object's null field from an absent one


class DataType:
    """One instance reads one file."""

    template = "Question: {question}\nAnswer: "  # AISBench's
    eval_cfg: ClassVar[dict[str, Any]]
    columns: ClassVar[dict[str, Column]] = {}  # beside `COLUMNS`, or in place of some, where the user names this type
    has_options = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        """Whether this is the default type of a file that begins with this row."""
        return False

    def look_ahead(self, rows: Iterator[Parsed]) -> None:
        """Read as many of the first rows as it takes to know how answers are written."""

    def reference(self, parsed: Parsed) -> Any:
        """The row's `answer`; None if it has none, which a load test allows. It may add to `parsed.row`."""
        raise NotImplementedError

    def prompt(self) -> dict[str, Any]:
        """The arguments of `QuestionTemplate`. This and `grading` are called once every row has been read."""
        return {"template": self.template}

    def grading(self) -> dict[str, Any]:
        return self.eval_cfg


def written(answer: Any) -> str:
    if type(answer) is not str:
        answer = as_text(answer[0] if isinstance(answer, list) and len(answer) == 1 else answer)
    return str(answer).strip()


def required(answer: Any) -> str:
    if not (text := written(answer)):
        raise RowError(NO_ANSWER)
    return text
