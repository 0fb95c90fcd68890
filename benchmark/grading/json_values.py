"""JSON in replies: finding it, comparing it, and checking it against a JSON Schema."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any

from .extracted import Extracted
from .reasoning import without_thoughts

_OPENING = re.compile(r"[{\[]")
_MOST_TRIES = 200  # brackets of one reply


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_decode = json.JSONDecoder(parse_constant=_no_constant).raw_decode


def extract_json(text: str) -> Extracted:
    """The text of a reply's last JSON object or list. One that has its lines to itself outranks one in a sentence."""
    reply = without_thoughts(text)
    found: list[tuple[bool, bool, int, int]] = []
    place = 0
    for _ in range(_MOST_TRIES):
        if not (opening := _OPENING.search(reply, place)):
            break
        start = opening.start()
        try:
            value, place = _decode(reply, start)
        except json.JSONDecodeError as error:
            place = _end_of_brackets(reply, start) if error.pos > start + 1 or "\n" in reply[start:][:3] else start + 1
        except (ValueError, RecursionError):
            place = _end_of_brackets(reply, start)
        else:
            around = reply[reply.rfind("\n", 0, start) + 1 : start] + reply[place:].partition("\n")[0]
            found.append((not around.replace("```json", "").strip("` \t\r"), isinstance(value, dict), start, place))
    if not found:
        return Extracted("")
    start, end = max(found)[2:]
    return Extracted(reply[start:end], "json", (start, end) if reply is text else None)


def _end_of_brackets(text: str, start: int) -> int:
    """Where broken JSON ends. A whole value inside it is no answer."""
    depth = 0
    for bracket in re.compile(r"[][{}]").finditer(text, start):
        depth += 1 if bracket[0] in "[{" else -1
        if not depth:
            return bracket.end()
    return len(text)


def same_value(first: Any, second: Any) -> bool:
    """JSON's equality: the order of keys does not count, 1 is 1.0, and true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_value(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_value, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


@lru_cache(maxsize=256)
def _validator(schema_text: str) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    schema = json.loads(schema_text)
    kind = validators.validator_for(schema, default=Draft202012Validator)
    kind.check_schema(schema)
    return kind(schema, registry=Registry())  # an empty registry never fetches a `$ref`


def schema_fault(schema: dict[str, Any]) -> str | None:
    """Why this is no JSON Schema that can be used, or None."""
    from jsonschema import SchemaError

    text = json.dumps(schema, default=str)
    if elsewhere := re.search(r'"\$ref": "(\w+://[^"]*|[^"#]+\.json[^"]*)"', text) if '"$id"' not in text else None:
        return f"it refers to {elsewhere[1][:100]}, which is not fetched; put that under `$defs`"
    try:
        _validator(text)
    except SchemaError as error:
        return f"{error.json_path}: {error.message}"[:300]
    return None


def schema_violation(value: Any, schema: dict[str, Any]) -> str | None:
    """Where and how a value breaks a schema; None if it fits. Check the schema first, with `schema_fault`."""
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator(json.dumps(schema, default=str)).iter_errors(value))
    except Unresolvable as missing:
        return f"the schema's `$ref` {missing.ref} leads nowhere"
    except RecursionError:
        return "it is nested too deeply"
    return f"{error.json_path}: {error.message}"[:300] if error else None
