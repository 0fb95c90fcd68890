"""Values that are given as Java or JavaScript source. Text that is not in a form that BFCL knows stays text."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from .functions import Language

_LONGEST = 2000  # several times any accepted answer; it keeps the patterns quick
_WHOLE, _DECIMAL = r"-?\d+", r"-?\d+(?:\.\d+)?"
_SCIENTIFIC = _DECIMAL + r"(?:[eE][+-]?\d+)?"
# A type's name -> its literal, and what makes a value of the literal's first group.
_NUMBERS: dict[str, dict[str, tuple[str, type]]] = {
    "Java": {
        **dict.fromkeys(("byte", "short", "integer"), (f"({_WHOLE})", int)),
        "long": (f"({_WHOLE})[lL]", int),
        "float": (f"({_SCIENTIFIC})[fF]", float),
        "double": (f"({_SCIENTIFIC})", float),
    },
    "JavaScript": {"integer": (f"({_WHOLE})", int), "Bigint": (f"({_WHOLE})n", int), "float": (f"({_DECIMAL})", float)},
}
_BOOLEANS = {"true": True, "false": False}


def converted(text: str, language: Language, kind: str, item_kind: str = "") -> Any:
    if len(text) > _LONGEST:
        return text
    if kind in _NUMBERS[language]:
        pattern, number = _NUMBERS[language][kind]
        return number(match[1]) if (match := re.fullmatch(pattern, text)) else text
    match language, kind:
        case _, "boolean" | "Boolean":
            return _BOOLEANS.get(text, text)
        case "Java", "Array":
            return _java_array(text, item_kind)
        case "Java", "ArrayList":
            return _java_list(text, item_kind)
        case "Java", "HashMap":
            return _java_map(text)
        case "JavaScript", "String":
            return unquoted(text)
        case "JavaScript", "array":
            return _javascript_array(text.strip(), item_kind)
        case "JavaScript", "dict":
            return _javascript_object(text.strip())
    return text


def unquoted(text: str, quotes: str = "\"'") -> str:
    return text[1:-1] if text and text[0] == text[-1] and text[0] in quotes else text


def _untyped(text: str, language: Language) -> Any:
    """A value whose type no schema gives."""
    text = text.strip()
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    if (inner := unquoted(text, '"' if language == "Java" else "\"'")) != text:
        return inner
    suffixed = language == "Java" and re.fullmatch(f"{_WHOLE}[lL]|{_SCIENTIFIC}[fF]", text)
    if suffixed:
        return converted(text, language, "long" if text[-1] in "lL" else "float")
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


def _item(text: str, language: Language, kind: str) -> Any:
    return converted(text.strip(), language, kind) if kind else _untyped(text, language)


def _java_array(text: str, kind: str) -> Any:
    match = re.search(r"new\s+\w+\[\]\s*\{(.*?)\}", text)
    return [_item(item, "Java", kind) for item in match[1].split(",") if item.strip()] if match else text


def _java_list(text: str, kind: str) -> Any:
    opening = r"new\s+ArrayList<\w*>\("
    if match := re.search(opening + r"Arrays\.asList\((.+?)\)\)", text):
        items = match[1].split(",")
    elif match := re.search(opening + r"\)\s*\{\{(.+?)\}\}", text, re.DOTALL):
        items = re.findall(r"add\((.+?)\)", match[1])
    else:
        return [] if re.search(opening + r"\)", text) else text
    return [item.strip()[1:-1] if kind in ("char", "String") else _item(item, "Java", kind) for item in items]


def _java_map(text: str) -> Any:
    if not (match := re.search(r"new\s+HashMap<.*?>\s*\(\)(?:\s*\{([^}]*)\})?", text, re.DOTALL)):
        return text
    return {key: _untyped(value, "Java") for key, value in re.findall(r'put\("(.*?)",(.*?)\)', match[1] or "")}


def _javascript_array(text: str, kind: str = "") -> Any:
    if nested := re.match(r"(?:\[|new\s+Array\()\s*(\[.*?\])\s*[\])]", text):
        rows = re.findall(r"\[(.*?)\]", nested[1])
        return [[_untyped(item, "JavaScript") for item in row.split(",")] for row in rows]
    if not (flat := re.match(r"\[(.*?)\]|new\s+Array\((.*?)\)", text)):
        return text
    inside = (flat[1] or flat[2] or "").strip()
    return [_item(item, "JavaScript", kind) for item in inside.split(",")] if inside else []


def _javascript_object(text: str) -> Any:
    """Only up to its first closing brace."""
    if not (match := re.match(r"\{(.*?)\}", text)):
        return text
    entries = {}
    for key, value in re.findall(r"([^:]+):\s*(.*?)(?:,\s*(?=[^,]+:)|$)", match[1]):
        value = value.strip()
        is_array = value.startswith("[") and value.endswith("]")
        entry = _javascript_array(value) if is_array else _untyped(value.strip("'\""), "JavaScript")
        entries[key.strip().strip("'\"")] = entry
    return entries
