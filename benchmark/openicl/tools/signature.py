"""A typed Python function as a tool: the schema that the model sees, and the check of its arguments."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable
from typing import Any

import msgspec

from ...core.errors import ConfigError
from ...core.tools import tool_spec
from .base import ToolError


class PythonTool:
    def __init__(self, function: Callable[..., Any], name: str, takes_self: bool = False) -> None:
        import docstring_parser

        self.name, self.is_async = name, inspect.iscoroutinefunction(function)
        if not (text := inspect.getdoc(function)):
            raise ConfigError(f"The tool `{name}` needs a docstring, which tells the model what it does.")
        try:
            self._arguments = _arguments_type(function, name, takes_self)
            schema = _schema(self._arguments)
        except (TypeError, NameError) as error:
            raise ConfigError(f"The tool `{name}` has a type that JSON cannot express: {error}") from None
        doc = docstring_parser.parse(text)
        for parameter in doc.params:
            if parameter.arg_name in schema["properties"] and parameter.description:
                schema["properties"][parameter.arg_name]["description"] = parameter.description
        self.spec = tool_spec({"name": name, "description": (doc.description or text).strip(), "parameters": schema})

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments in the function's own types."""
        try:
            converted = msgspec.structs.asdict(msgspec.convert(arguments, self._arguments))
        except msgspec.ValidationError as error:
            raise ToolError(f"Invalid arguments: {error}") from None
        return converted


def _arguments_type(function: Callable[..., Any], name: str, takes_self: bool) -> type[msgspec.Struct]:
    hints = typing.get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    for parameter in list(inspect.signature(function).parameters.values())[takes_self:]:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ConfigError(f"The tool `{name}` has `{parameter}`, which a model cannot give by name.")
        if parameter.name not in hints:
            raise ConfigError(
                f"The tool `{name}` needs a type for `{parameter.name}`, such as `{parameter.name}: str`."
            )
        field = (parameter.name, hints[parameter.name])
        fields.append(field if parameter.default is parameter.empty else (*field, parameter.default))
    return msgspec.defstruct(f"{name}_arguments", fields, kw_only=True, forbid_unknown_fields=True)


def _schema(arguments: type) -> dict[str, Any]:
    _, definitions = msgspec.json.schema_components([arguments])
    schema: dict[str, Any] = definitions.pop(arguments.__name__)
    del schema["title"]
    for own in schema["properties"].values():
        if "enum" in own and all(isinstance(value, str) for value in own["enum"]):
            own["type"] = "string"  # some services refuse a property without a type
    return schema | {"$defs": definitions} if definitions else schema
