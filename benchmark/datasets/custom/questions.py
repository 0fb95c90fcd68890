"""Turns the records of a question file into checked rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain
from string import ascii_uppercase
from typing import Any

from ...core.grades import Row
from ...core.redaction import log
from .answers import FormatSearch, gold_letter, gold_number, gold_texts
from .columns import Layout, RowError, category_key, shown
from .formats import holds_only_text, read_records
from .records import DataFile, Header, as_text

_LETTERS = tuple("ABCDEFGHabcdefgh")
_Parsed = tuple[Row, list[str], Any]  # the row, its options, and its answer as written


class QuestionReader:
    """Rows have `question` or `messages`, options `A`, `B`, ..., and `answer`. Other columns are kept.

    The attributes describe the file once `rows` has run to its end.
    """

    def __init__(
        self,
        file: DataFile,
        mapping: Mapping[str, str],
        data_type: str | None,
        answer_format: str | None,
        own_prompt: bool,
    ) -> None:
        self.data_type, self._detects = data_type, not data_type
        self.columns: set[str] = set()
        self.no_answers: str | None = None  # why the file cannot be scored
        self._file, self._mapping, self._format, self._own_prompt = file, mapping, answer_format, own_prompt
        self._text_cells = holds_only_text(file)
        self._number = 0  # of the row being read

    def rows(self) -> Iterator[Row]:
        try:
            yield from self._rows()
        except RowError as error:
            raise self._file.fault(self._number, str(error)) from None

    def _rows(self) -> Iterator[Row]:
        parsed = self._parsed()
        ahead = [next(parsed)]
        number, layout, (_, options, answer) = ahead[0]
        layout.check_mapping()
        self.data_type = self.data_type or ("mcq" if options else "qa")
        if answer is None and layout.answer is None:
            if self.data_type == "mcq":
                raise layout.lacks("answer")
            self.no_answers = f"{self._file.path}: {layout.lacks('answer')}"
        if self.data_type != "mcq" and self._format:
            raise RowError("--custom-dataset-answer-format is for questions with options, and this has none.")
        if self.data_type == "mcq" and not self._format:
            search = FormatSearch()
            while not search.settled_by(_written(answer), options) and (following := next(parsed, None)):
                ahead.append(following)
                _, options, answer = following[2]
            self._number = number
            self._format = search.result()
        only_letters = self._detects and not options and not self._own_prompt and len(layout.others) > 1
        has_options, finish = bool(options), self._finish_choice if self.data_type == "mcq" else self._finish_open
        spellings: dict[str, str] = {}  # each category's first
        for self._number, _, (row, options, answer) in chain(ahead, parsed):
            if bool(options) != has_options and (self._detects or self.data_type == "mcq"):
                state = "has options, but the first has none" if options else "has no options, but the first has"
                raise RowError(f"it {state}. Keep each kind of question in its own file.")
            finish(row, options, answer)
            if category := row.get("category"):
                row["category"] = spellings.setdefault(category_key(category), category)
            only_letters = only_letters and row["answer"] in _LETTERS
            self.columns.update(row)
            yield row
        if only_letters:
            fix = "Name them with --custom-dataset-columns A=COLUMN B=COLUMN ..."
            log.warning("%s: every answer is a letter, but no options were found to send. %s", self._file.path, fix)

    def _parsed(self) -> Iterator[tuple[int, Layout, _Parsed]]:
        layouts: dict[Header, Layout] = {}
        layout = None
        for number, header, values in read_records(self._file):
            self._number = number
            if not layout or header is not layout.header:
                if len(layouts) > 1000:
                    layouts.clear()
                layout = layouts[header] = layouts.get(header) or Layout(header, self._mapping, not self._own_prompt)
            row, answer = layout.read(values)
            if self._own_prompt:  # it may use the file's own names, but never sees the answer
                row = {n: "" if p == layout.answer else as_text(values[p]) for p, n in enumerate(header)} | row
            options = layout.option_texts(values) if self.data_type == "mcq" or self._detects else []
            yield number, layout, (row, options, answer)

    def _finish_choice(self, row: Row, options: list[str], answer: Any) -> None:
        if len(options) == 1:
            raise RowError(f"it has only one option, {shown(options[0])}. A list needs commas between its items.")
        if len(options) < len(ascii_uppercase):
            row.pop(ascii_uppercase[len(options)], None)  # the options end at the first letter that is absent
        row.update(zip(ascii_uppercase, options, strict=False))
        row["answer"] = gold_letter(self._format or "letter", _written(answer), options)

    def _finish_open(self, row: Row, options: list[str], answer: Any) -> None:
        gold = gold_texts(answer, self._text_cells and self.data_type == "qa")
        if not gold:
            # A load test needs no answers, so this is an error only once the file is to be scored.
            self.no_answers = self.no_answers or str(self._file.fault(self._number, _NO_ANSWER))
        elif self.data_type != "qa":
            gold = gold_number(_written(answer)) if self.data_type == "number" else _written(answer)
        row["answer"] = gold


_NO_ANSWER = "the answer is empty. Fill it in, or delete the row."


def _written(answer: Any) -> str:
    if type(answer) is not str:
        answer = as_text(answer[0] if isinstance(answer, list) and len(answer) == 1 else answer)
    if not (text := str(answer).strip()):
        raise RowError(_NO_ANSWER)
    return text
