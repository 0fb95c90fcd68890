"""Turns the records of a question file into checked rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, tee

from ...core.errors import ConfigError
from ...core.grades import Row
from .cells import RowError
from .columns import Column, Layout, category_key
from .data_types import DATA_TYPES
from .data_types.base import NO_ANSWER, DataType, Parsed, Settings
from .formats import read_records
from .image_cells import is_image
from .lost_options import LostOptions
from .records import DataFile, Header, as_text


class QuestionReader:
    """Rows have `question` or `messages`, `answer`, and their other columns: by meaning, or else by name.

    The attributes describe the file once `rows` has run to its end.
    """

    data_type: DataType

    def __init__(
        self,
        file: DataFile,
        columns: Mapping[str, Column],
        mapping: Mapping[str, str],
        named_type: type[DataType] | None,
        settings: Settings,
        own_prompt: bool,
    ) -> None:
        self.columns: set[str] = set()  # the rows' keys
        self.meanings: dict[str, str | None] = {}  # of the file's own names
        self.no_answers: str | None = None  # why the file cannot be scored
        self.lost_options: ConfigError | None = None  # why the default prompt would not do
        self.stray_images: dict[str, int] = {}  # the unknown columns that hold images, each with its first such row
        self._file, self._known, self._mapping = file, columns, mapping
        self._named_type, self._settings, self._own_prompt = named_type, settings, own_prompt
        self._number = 0  # of the row being read

    def rows(self) -> Iterator[Row]:
        try:
            yield from self._rows()
        except RowError as error:
            raise self._file.fault(self._number, str(error)) from None

    def _rows(self) -> Iterator[Row]:
        rest = self._parsed()
        first = next(rest)
        first.layout.check_mapping()
        self.data_type = self._type_of(first)
        if self._file.decimals_as_text and isinstance(self.data_type, DATA_TYPES["json"]):  # in JSON, 1.5 is not "1.5"
            self._file = replace(self._file, decimals_as_text=False)
            rest = self._parsed()
            first = next(rest)
        rows, ahead = tee(chain([first], rest))
        self.data_type.look_ahead(ahead)
        del ahead  # or `tee` would keep every row for it
        lost_options = LostOptions(not self._own_prompt and (self.data_type.has_options or not self._named_type))
        spellings: dict[str, str] = {}  # each category's first
        for parsed in rows:
            self._number, row = parsed.number, parsed.row
            if bool(parsed.options) != bool(first.options):
                state = "has options, but the first has none" if parsed.options else "has no options, but the first has"
                raise RowError(f"it {state}. Keep each kind of question in its own file.")
            lost_options.see(parsed)
            reference = self.data_type.reference(parsed)
            if reference is None and not self.no_answers:
                # A load test needs no answers, so this is an error only once the file is to be scored.
                cause = parsed.layout.lacks("answer") if parsed.layout.answer is None else NO_ANSWER
                self.no_answers = str(self._file.fault(parsed.number, str(cause)))
            row["answer"] = "" if reference is None else reference
            if category := row.get("category"):
                row["category"] = spellings.setdefault(category_key(category), category)
            self.columns.update(row)
            yield row
        if lost := lost_options.cause():
            self.lost_options = self._file.fault(first.number, lost)

    def _type_of(self, first: Parsed) -> DataType:
        kind = self._named_type or next(each for each in DATA_TYPES.values() if each.fits(first, self._settings))
        if self._settings.answer_format and not kind.has_options:
            raise RowError("--custom-dataset-answer-format is for questions with options, and this has none.")
        if self._settings.schema and kind is not DATA_TYPES["json"]:
            raise RowError("--custom-dataset-schema is for the data type json.")
        return kind(self._settings)

    def _parsed(self) -> Iterator[Parsed]:
        layouts: dict[Header, Layout] = {}
        layout = None
        reads_options = not self._named_type or self._named_type.has_options
        for number, header, values in read_records(self._file):
            self._number = number
            if not layout or header is not layout.header:
                if len(layouts) > 1000:
                    layouts.clear()
                layout = layouts[header] = layouts.get(header) or self._layout(header)
            row, answer = layout.read(values)
            for name, position in layout.others:
                if is_image(values[position]):
                    self.stray_images.setdefault(name, number)
            if self._own_prompt:  # it may use the file's own names, but never sees the answer
                row = {n: "" if p == layout.answer else as_text(values[p]) for p, n in enumerate(header)} | row
            yield Parsed(number, layout, row, layout.option_texts(values) if reads_options else [], answer)

    def _layout(self, header: Header) -> Layout:
        layout = Layout(header, self._file, self._known, self._mapping)
        if layout.question is None and layout.messages is None and not self._own_prompt:
            raise layout.lacks("question")
        meaning_at = {position: meaning for meaning, position in layout.places.items()}
        self.meanings |= {name: meaning_at.get(position) for position, name in enumerate(header) if name}
        return layout
