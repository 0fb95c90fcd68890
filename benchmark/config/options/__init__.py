"""Every option of the command and of `run()`. Each base class is a section of `--help`."""

from __future__ import annotations

import json
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ...core.errors import ConfigError, check_keys, suggestion
from ...core.filenames import shell_word
from ...core.redaction import HIDDEN, redacted
from .check import DeploymentCheck
from .code import CodeGrading
from .compare import Comparison
from .custom import OwnData
from .flag import flag_name as flag_name
from .history import History
from .long_context import LongContext
from .perf import LoadTest
from .run import FOR_EACH_SERVER, Execution, JudgeOverrides, Lookup, ModelOverrides, Selection
from .surplus import refuse_surplus
from .user import SimulatedUser

KEY_VARIABLE = "AIS_BENCH_API_KEY"


@dataclass(frozen=True)
class Options(
    Selection,
    OwnData,
    LongContext,
    ModelOverrides,
    JudgeOverrides,
    SimulatedUser,
    CodeGrading,
    Execution,
    LoadTest,
    DeploymentCheck,
    Comparison,
    History,
    Lookup,
):
    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Options:
        """Options from Python values: paths may be `Path`s, and one item may stand for a list."""
        declared = {field.name: field.metadata for field in fields(cls)}
        check_keys(keywords, declared, "the options")
        values: dict[str, Any] = {}
        for name, value in keywords.items():
            if value is None or value is False:
                continue
            if name == "cfg_options":
                value = _assignments(value)
            elif name == "tag" and isinstance(value, Mapping):
                value = [_checked(name, f"{key}={item}", declared[name]) for key, item in value.items()]
            elif declared[name].get("nargs") in ("+", 2):
                items = value if isinstance(value, (list, tuple)) else [value]
                value = [_checked(name, item, declared[name]) for item in items]
                if name in FOR_EACH_SERVER and len(value) == 1:
                    value = value[0]
            elif (choices := declared[name].get("choices")) and value not in choices:
                hint = suggestion(str(value), choices) or f" Choose from: {', '.join(choices)}."
                raise ConfigError(f"{flag_name(name)} cannot be `{value}`.{hint}")
            else:
                value = _checked(name, value, declared[name])
            values[name] = declared[name].get("const", True) if value is True else value
        options = cls(**values)
        refuse_surplus(options.given())  # which also remembers the secrets, before anything can fail
        return options

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, with secrets hidden."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        defaults = {field.name: field.default for field in fields(self)}
        return dict(redacted({name: value for name, value in values.items() if value != defaults[name]}))

    def command(self, **changes: Any) -> str | None:
        """A shell command for these options; None where Python objects were given."""
        given = replace(self, **changes).given()
        words = ["ais_bench", *([shell_word(given.pop("config"))] if "config" in given else [])]
        for name, value in given.items():
            if name == "cfg_options":
                value = [f"{key}={item!r}" for key, item in value.items()]
            elif name.endswith("generation_kwargs"):
                value = json.dumps(value)
            items = [] if value is True else value if isinstance(value, list) else [value]
            if not all(isinstance(item, (str, int, float)) for item in items):
                return None
            if name == "api_key" and len(self.api_keys) > 1:
                words += [flag_name(name), *(f'"$API_KEY_{n + 1}"' for n in range(len(self.api_keys)))]
                continue
            variable = KEY_VARIABLE if name == "api_key" else name.upper()
            words += [
                flag_name(name),
                *(f'"${variable}"' if i == HIDDEN else shell_word(str(i)) for i in items),
            ]
        return " ".join(words)


def _checked(name: str, value: Any, declared: Mapping[str, Any]) -> Any:
    """A number from Python is held to its flag's limits. So is a text, which is parsed as the flag's is."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if "type" not in declared or not isinstance(value, (str, int, float)):
        return value
    try:
        return declared["type"](str(value))
    except ArgumentTypeError as error:
        raise ConfigError(f"{flag_name(name)}: {error}") from None


def _assignments(value: Any) -> dict[str, Any]:
    """`KEY=VALUE` words as a dict. A value is a Python literal, JSON, a list like [a,b], or else plain text."""
    if isinstance(value, dict):
        return value
    assignments: dict[str, Any] = {}
    for word in [value] if isinstance(value, str) else value:
        key, equals, text = word.partition("=")
        if not equals:
            raise ConfigError("--cfg-options takes KEY=VALUE words, such as models.0.stream=True.")
        if key in assignments and assignments[key] != _literal(text):
            raise ConfigError(f"--cfg-options sets `{key}` twice, to different values. Give it once.")
        assignments[key] = _literal(text)
    return assignments


def _literal(text: str) -> Any:
    import ast

    for parse in (ast.literal_eval, json.loads):
        try:
            return parse(text)
        except (ValueError, TypeError, SyntaxError):
            continue
    if text.startswith("[") and text.endswith("]") and not re.fullmatch(r"[-\d: ]*", text[1:-1]):  # not a slice
        return [_literal(item.strip()) for item in text[1:-1].split(",")]
    return text
