"""Finds the calls in a reply, by BFCL's rules. Model text is parsed, and never evaluated."""

from __future__ import annotations

import ast
import warnings
from typing import Any, NamedTuple

from ...core.messages import Message
from ...core.tools import arguments_of
from ...grading.arithmetic import calculated
from .functions import Language

_LONGEST_TEXT = 200_000


class Call(NamedTuple):
    name: str
    arguments: dict[Any, Any]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


def calls_in(message: Message, in_text: bool, language: Language = "Python") -> list[Call] | None:
    """None where a call is malformed, or where the text that should hold calls does not parse."""
    if in_text:
        return _written_calls(message.text, language)
    found = [(call.name, arguments_of(call)) for call in message.tool_calls]
    calls = [Call(name, arguments) for name, arguments in found if arguments is not None]
    return calls if len(calls) == len(found) else None


def _written_calls(text: str, language: Language) -> list[Call] | None:
    if len(text) > _LONGEST_TEXT:
        return None
    text = text.strip("`\n ")
    text = text if text.startswith("[") else f"[{text}"
    text = text if text.endswith("]") else f"{text}]"
    try:
        if language != "Python":
            from .source_calls import first_call

            found = first_call(text[1:-1], language)
            return [Call(*found)] if found else None
        with warnings.catch_warnings():  # about the model's escape sequences
            warnings.simplefilter("ignore")
            listed = ast.parse(text, mode="eval").body
        return list(map(_call, listed.elts)) if isinstance(listed, (ast.List, ast.Tuple)) else None
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None


def _call(node: ast.expr) -> Call:
    """Arguments without a name are dropped."""
    if not isinstance(node, ast.Call):
        raise ValueError("not a call")
    names, part = [], node.func
    while isinstance(part, ast.Attribute):
        names.append(part.attr)
        part = part.value
    if isinstance(part, ast.Name):
        names.append(part.id)
    return Call(".".join(reversed(names)), {keyword.arg: _value(keyword.value) for keyword in node.keywords})


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=value):
            return "..." if value is ... else value
        case ast.List(elts=items):
            return list(map(_value, items))
        case ast.Tuple(elts=items):
            return tuple(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.UnaryOp() | ast.BinOp():
            return calculated(node)
        case ast.Name() | ast.Subscript() | ast.Call(keywords=[]):
            return ast.unparse(node)
        case ast.Call():
            return dict([_call(node)])
    raise ValueError("not a value")
