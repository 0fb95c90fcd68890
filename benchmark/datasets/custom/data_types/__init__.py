"""The kinds of question that a file can hold. To add one, subclass `DataType` and list it here."""

from __future__ import annotations

from .base import DataType
from .choice import Choice
from .label import Label
from .structured import Json
from .text import Maths, Number, Text
from .tool_calls import ToolCalls

# By the name that --custom-dataset-data-type takes. The default is the first that `fits` the file's first row.
DATA_TYPES: dict[str, type[DataType]] = {
    "tools": ToolCalls,
    "mcq": Choice,
    "json": Json,
    "qa": Text,
    "number": Number,
    "math": Maths,
    "label": Label,
}
