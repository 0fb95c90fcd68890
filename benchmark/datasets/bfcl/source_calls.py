"""A call written in Java or JavaScript. BFCL reads only the first, and takes each argument as text."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import tree_sitter
import tree_sitter_java
import tree_sitter_javascript
from tree_sitter import Node

from .functions import Language
from .source_values import unquoted

_GRAMMARS = {"Java": tree_sitter_java.language, "JavaScript": tree_sitter_javascript.language}
_UNNAMED = ("identifier", "class_literal", "true")  # these fail the call; other unnamed arguments are dropped
_JAVA_VERBATIM = ("string_literal", "character_literal", "class_literal", "method_invocation")


@functools.cache
def _parser(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(_GRAMMARS[language]()))


def first_call(source: str, language: Language) -> tuple[str, dict[str | None, str]] | None:
    java = language == "Java"
    nodes = list(_walk(_parser(language).parse(source.encode()).root_node))
    if any(node.is_error for node in nodes):
        return None
    call = next((node for node in nodes if node.type == "method_invocation" or _is_statement_call(node)), None)
    if not call or not (listed := call.child_by_field_name("arguments")):
        return None
    arguments: dict[str | None, str] = {}
    for node in listed.named_children:
        if node.type == "assignment_expression":
            name, value = _text(node.children[0]), node.children[2]
        elif node.type in _UNNAMED and not (java and node.type == "true"):
            name, value = None, node
        else:
            continue
        if name in arguments:
            return None
        arguments[name] = _java_argument(value) if java else unquoted(_text(value))
    named = (call.child_by_field_name(field) for field in ("object", "name", "function"))
    return ".".join(_text(part) for part in named if part), arguments


def _is_statement_call(node: Node) -> bool:
    return node.type == "call_expression" and node.parent is not None and node.parent.type == "expression_statement"


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _walk(child)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _java_argument(node: Node) -> str:
    return _text(node)[1:-1] if node.type in ("string_literal", "character_literal") else _java_text(node)


def _java_text(node: Node | None) -> str:
    """Without its spaces, and without the body of an anonymous class."""
    if node is None:
        raise ValueError("a part is missing")
    field = node.child_by_field_name
    if node.type == "array_creation_expression":
        return f"new {_java_text(field('type'))}[]{_java_text(field('value'))}"
    if node.type == "object_creation_expression" and (listed := field("arguments")):
        return f"new {_java_text(field('type'))}({', '.join(map(_java_text, listed.named_children))})"
    if node.type in _JAVA_VERBATIM or not node.children:
        return _text(node)
    return "".join(map(_java_text, node.children))
