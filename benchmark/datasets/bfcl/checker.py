"""BFCL's rules for the calls of a single turn. They are the published ones, quirks included.

An answer is {function: {parameter: [accepted values]}}, where an accepted "" lets the parameter be left out.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .calls import Call
from .functions import Function, Language, tool_name
from .source_values import converted

Accepted = list[Any]
_TYPES: dict[str, type] = {
    **dict.fromkeys(("integer", "byte", "short", "long", "Bigint"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("boolean", "Boolean"), bool),
    **dict.fromkeys(("array", "tuple", "Array", "ArrayList"), list),
    **dict.fromkeys(("dict", "HashMap"), dict),
}
_IGNORED = str.maketrans("'", '"', " ,./-_*^")


def mismatch(
    calls: list[Call], answers: Sequence[dict[str, Any]], functions: list[Function], language: Language, native: bool
) -> str | None:
    """Why the calls are wrong. Each expected call takes the first unused one that fits it."""
    if len(calls) != len(answers):
        return f"made {len(calls)} calls, not {len(answers)}"
    unused = list(calls)
    for answer in answers:
        ((name, accepted),) = answer.items()
        function = next((function for function in functions if function["name"] == name), functions[0])
        names = (function["name"], tool_name(function["name"])) if native else (function["name"],)
        reason = f"no call of `{function['name']}`"
        for place, call in enumerate(unused):
            if call.name in names:
                if not (fault := _call_mismatch(call, accepted, function["parameters"], language)):
                    del unused[place]
                    break
                reason = fault
        else:
            return reason
    return None


def _call_mismatch(call: Call, accepted: dict[str, Accepted], schema: dict[str, Any], language: Language) -> str | None:
    needed = [*schema.get("required", ()), *(name for name, values in accepted.items() if "" not in values)]
    if missing := [name for name in needed if name not in call.arguments]:
        return f"`{missing[0]}` is missing"
    for name, value in call.arguments.items():
        if name not in schema["properties"] or name not in accepted:
            return f"`{name}` is not expected"
        if fault := _value_mismatch(value, accepted[name], schema["properties"][name], language):
            return f"`{name}` {fault}"
    return None


def _value_mismatch(value: Any, accepted: Accepted, parameter: dict[str, Any], language: Language) -> str | None:
    declared = parameter["type"]
    kind = _TYPES.get(declared, str)
    declared_item = parameter.get("items", {}).get("type", "") if kind is list else ""
    item_kind = _TYPES.get(declared_item, str) if declared_item else None
    if language != "Python":
        if not isinstance(value, str):
            return f"must be {language} source in a string"
        value = converted(value, language, declared, declared_item)
    elif (declared, type(value)) in (("tuple", tuple), ("float", int)) and _is_modest(value):
        value = kind(value)
    # An answer of another type than the declared one, such as a variable's name, is compared as it is.
    answer_kind = _type_of(accepted)
    if type(value) is kind and _items_fit(value, item_kind, accepted):
        exact = answer_kind not in (None, kind)
    elif answer_kind is not kind and type(value) is answer_kind:
        exact = True
    else:
        return f"is not of type {declared} {declared_item}".strip()
    fits = value in accepted if exact else any(_equivalent(value, option, item_kind) for option in accepted)
    return None if fits else "has a wrong value"


def _is_modest(value: Any) -> bool:
    return not isinstance(value, int) or value.bit_length() < 1000  # a float can hold it


def _type_of(accepted: Accepted) -> type | None:
    return next((type(value) for value in accepted if value != ""), None)


def _items_fit(items: Any, kind: type | None, accepted: Accepted) -> bool:
    return kind is None or any(
        not isinstance(option, list) or all(type(item) in (kind, _type_of(option)) for item in items)
        for option in accepted
    )


def _normalised(value: Any) -> Any:
    return value.translate(_IGNORED).lower() if isinstance(value, str) else value


def _equivalent(value: Any, option: Any, item_kind: type | None) -> bool:
    if isinstance(value, dict):
        return _entries_fit(value, option)
    if not isinstance(value, list):
        return bool(_normalised(value) == _normalised(option))
    if not isinstance(option, (list, str)) or len(value) != len(option):  # "" accepts an empty list
        return False
    if item_kind is dict:
        return all(map(_entries_fit, value, option))
    return list(map(_normalised, value)) == list(map(_normalised, option))


def _entries_fit(given: Any, accepted: Any) -> bool:
    if not (isinstance(given, dict) and isinstance(accepted, dict) and given.keys() <= accepted.keys()):
        return False
    return all(
        _normalised(given[key]) in map(_normalised, values) if key in given else "" in values
        for key, values in accepted.items()
    )
