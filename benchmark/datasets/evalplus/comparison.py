"""Runs in the sandbox, beside a model's function: compares it with the canonical solution, by EvalPlus's rules.

The task comes on stdin, as its line of the release. This file is sent as text, so it imports nothing of ours.
"""

import copy
import json
import math
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

_LEAST_SECONDS, _TIMES_THE_CANONICAL = 1, 4
_IN_ANY_ORDER = (2, 7, 111, 140, 232, 249, 579, 769)
_MAY_RETURN_A_MATCH = ("check_str", "text_match_three", "text_starta_endb")
# JSON has only lists. For each argument of these MBPP tasks, a letter for each level of it gives the type there:
# tuple, list, set, dict, float or complex. A last shape that ends in * is that of all further arguments.
_SHAPES = {
    "t*": (2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630, 726, 740, 744, 809),
    "lt*": (63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780),
    "tt*": (259, 278, 401, 445),
    "tttttttttt*": (580, 615, 791),
    "t": (250, 307, 405, 446, 617, 720, 763, 808),
    "lt": (75, 413, 444, 753),
    "l t": (106, 750),
    "ls": (115,),
    "f c": (124,),
    "c": (252,),
    "dt": (722,),
}


def _shaped(value: Any, shape: str) -> Any:
    kind, inner = shape[:1], shape[1:]
    if kind in ("f", "c"):
        return float(value) if kind == "f" else complex(value)
    if kind == "d":
        return {key: _shaped(item, inner) for key, item in value.items()}
    if kind == "s":
        return set(value) if value and isinstance(value, list) else {}
    if kind in ("t", "l") and isinstance(value, list):
        items = [_shaped(item, inner) for item in value]
        return tuple(items) if kind == "t" else items
    return value


def arguments_of(number: int | None, given: list[Any]) -> list[Any]:
    shapes = next((shapes for shapes, tasks in _SHAPES.items() if number in tasks), "")
    each = [shapes[:-1]] * len(given) if shapes.endswith("*") else shapes.split() + [""] * len(given)
    return [_shaped(value, shape) for value, shape in zip(given, each, strict=False)]


def _other_reading(number: int | None, arguments: list[Any]) -> Any:
    """EvalPlus accepts a second answer where an MBPP task is ambiguous."""
    if number == 295:
        return 0
    if number == 558:  # the digits are aligned on the right
        width = max(len(str(each)) for each in arguments)
        return sum(abs(int(a) - int(b)) for a, b in zip(*(str(each).zfill(width) for each in arguments), strict=True))
    edge, height = arguments  # the height is the pyramid's, and not that of a face
    return round(edge**2 + 2 * edge * math.hypot(edge / 2, height))


def _is_close(given: Any, expected: Any, tolerance: float) -> bool:
    parts = expected if isinstance(expected, (list, tuple)) else [expected]
    if not tolerance and parts and all(isinstance(part, float) for part in parts):
        tolerance = 1e-6
    if not tolerance or type(given) is not type(expected) or (parts is expected and len(given) != len(expected)):
        return False
    import numpy

    return bool(numpy.allclose(given, expected, rtol=1e-7, atol=tolerance))


def _agrees(task: dict[str, Any], number: int | None, arguments: list[Any], given: Any, expected: Any) -> bool:
    if task["task_id"] == "HumanEval/32":  # any zero of the polynomial
        value = sum(factor * math.pow(given, power) for power, factor in enumerate(arguments[0]))
        return bool(abs(value) <= task["atol"])
    if number in _IN_ANY_ORDER:
        return set(given) == set(expected)
    if task["entry_point"] in _MAY_RETURN_A_MATCH:
        return (given if isinstance(given, bool) else given is not None) == (expected is not None)
    if number == 164 or given == expected:  # EvalPlus takes any answer to 164
        return True
    if number in (295, 558, 581) and given == _other_reading(number, arguments):
        return True
    return _is_close(given, expected, task["atol"])


def _stop(*_: Any) -> None:
    raise TimeoutError("too slow")


def compare(function: Callable[..., Any]) -> None:
    """Raises at the first input on which the function is wrong."""
    task = json.load(sys.stdin)
    family, _, id = task["task_id"].partition("/")
    number = int(id) if family == "Mbpp" else None
    names: dict[str, Any] = {}
    exec(task["prompt"] + task["canonical_solution"], names)
    canonical = names[task["entry_point"]]
    signal.signal(signal.SIGPROF, _stop)
    for kind in ("base", "plus"):
        for place, listed in enumerate(task[f"{kind}_input"]):
            arguments = arguments_of(number, listed)
            theirs, began = copy.deepcopy(arguments), time.process_time()
            expected = canonical(*theirs)
            seconds = max(_LEAST_SECONDS, _TIMES_THE_CANONICAL * (time.process_time() - began))
            signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)  # again and again, in case the function catches it
            try:
                given = function(*arguments)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
            if not _agrees(task, number, arguments, given, expected):
                raise AssertionError(f"wrong on {kind} input {place}")
