"""The simulated services of BFCL's multi-turn rows. Their classes come from the makers' package."""

from __future__ import annotations

import ast
import decimal
import functools
import importlib
import inspect
import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from importlib import metadata
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Row
from .calls import Call

PACKAGE = "bfcl-eval"
RELEASES = {3: "2025.6.14", 4: "2026.3.23"}  # by the benchmark's version
CLASS_FILES = {
    "GorillaFileSystem": "gorilla_file_system",
    "MathAPI": "math_api",
    "MessageAPI": "message_api",
    "TwitterAPI": "posting_api",
    "TicketAPI": "ticket_api",
    "TradingBot": "trading_bot",
    "TravelAPI": "travel_booking",
    "VehicleControlAPI": "vehicle_control",
}
SETUP_COLUMNS = ("category", "involved_classes", "initial_config")
_SOURCE = "bfcl_eval.eval_checker.multi_turn_eval.func_source_code"
_COSTLY, _LARGEST = ("exponent", "precision", "decimal_places"), 10_000  # more could hang the run


@functools.cache
def require_release(version: int) -> None:
    """The answers fit the classes of their own release only."""
    installed = next((each.version for each in metadata.distributions(name=PACKAGE)), None)
    if installed != RELEASES[version]:
        instead = f", not {installed}" if installed else ""
        raise ConfigError(
            f"The multi-turn rows of BFCL v{version} need {PACKAGE} {RELEASES[version]}{instead}. "
            f"Run: pip install --no-deps {PACKAGE}=={RELEASES[version]}"
        )


class Services:
    """One row's services, in their initial state."""

    def __init__(self, row: Row) -> None:
        self.instances = {name: _instance(name, row) for name in row["involved_classes"]}
        self._owners = {method: each for each in self.instances.values() for method in _methods(each.__class__)}

    def run(self, call: Call, positional: Sequence[Any] = ()) -> str:
        """What the model is told."""
        import mpmath

        # MathAPI sets the precision of both for the whole process.
        with decimal.localcontext(), mpmath.workdps(mpmath.mp.dps):
            try:
                return _as_text(self._result(call, positional))
            except Exception as error:  # the classes raise anything, given a model's arguments
                return f"Error during execution: {error}"

    def run_answer(self, source: str) -> str:
        """A call in the benchmark's own answers, which may have positional arguments."""
        node = ast.parse(source.strip(), mode="eval").body
        assert isinstance(node, ast.Call)
        arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
        return self.run(Call(ast.unparse(node.func), arguments), list(map(ast.literal_eval, node.args)))

    def _result(self, call: Call, positional: Sequence[Any] = ()) -> Any:
        if call.name not in self._owners:
            raise NameError(f"name '{call.name}' is not defined")
        owner = self._owners[call.name]
        method = _methods(owner.__class__)[call.name]
        arguments = {name: self._nested(value) for name, value in call.arguments.items()}
        for name in _COSTLY:
            if isinstance(value := arguments.get(name), (int, float)) and abs(value) > _LARGEST:
                raise OverflowError(f"{name} is too large")
        # A list that is a method's default would be shared by all rows.
        fresh: dict[str, Any] = {name: [] for place, name in _list_defaults(method) if place > len(positional)}
        return method(owner, *positional, **(fresh | arguments))

    def _nested(self, value: Any) -> Any:
        """A call inside an argument is run first."""
        if isinstance(value, dict) and len(value) == 1:
            ((name, arguments),) = value.items()
            if name in self._owners and isinstance(arguments, dict):
                return self._result(Call(name, arguments))
        return value

    def difference(self, other: Services) -> str | None:
        """The first public attribute that is not as in `other`."""
        for name, theirs in other.instances.items():
            ours = vars(self.instances[name])
            for attribute, value in vars(theirs).items():
                if not attribute.startswith("_") and ours.get(attribute) != value:
                    return f"{name}.{attribute}"
        return None


def _instance(name: str, row: Row) -> Any:
    instance = vars(importlib.import_module(f"{_SOURCE}.{CLASS_FILES[name]}"))[name]()
    if name == "MathAPI":  # which has no state
        return instance
    long_context = row["category"].endswith("long_context")
    instance._load_scenario(deepcopy(row["initial_config"].get(name, {})), long_context=long_context)
    return deepcopy(instance) if long_context else instance  # its filler data would be shared by all rows


@functools.cache
def _methods(kind: type) -> dict[str, Callable[..., Any]]:
    return {name: method for name, method in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_"}


@functools.cache
def _list_defaults(method: Callable[..., Any]) -> list[tuple[int, str]]:
    parameters = inspect.signature(method).parameters.values()
    return [(place, parameter.name) for place, parameter in enumerate(parameters) if parameter.default == []]


def _as_text(result: Any) -> str:
    try:
        return json.dumps(result) if isinstance(result, dict) else str(result)
    except TypeError:
        return str(result)
