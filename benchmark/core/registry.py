"""Registries: they turn `dict(type=..., **arguments)` into objects."""

from __future__ import annotations

import functools
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, overload

from mmengine.registry import Registry as MMEngineRegistry

from .errors import ConfigError, check_keys, suggestion, user_code, user_location
from .introspection import PACKAGE, is_ours
from .plugins import load_plugins

Component = TypeVar("Component")


def _parameters(target: Any) -> tuple[dict[str, inspect.Parameter], bool]:
    """The keywords that a class or function takes, and whether it takes any others too.

    A constructor's `**kwargs` is followed into its base classes.
    """
    chain = [target]
    if isinstance(target, type):
        chain = [vars(base)["__init__"] for base in target.__mro__[:-1] if "__init__" in vars(base)]
    found: dict[str, inspect.Parameter] = {}
    for function in chain:
        given = list(inspect.signature(function).parameters.values())[isinstance(target, type) :]
        for parameter in given:
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                inherited = function is not chain[0]  # the subclass may supply it
                found.setdefault(parameter.name, parameter.replace(default=None) if inherited else parameter)
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in given):
            return found, False
    return found, bool(chain)


parameters: Callable[[Any], tuple[dict[str, inspect.Parameter], bool]] = functools.lru_cache(512)(_parameters)


def accepts(target: Any, key: str) -> bool:
    known, takes_any = parameters(target)
    return takes_any or key in known


def check_arguments(target: Any, arguments: Mapping[str, Any], where: str, *, also: Any = ()) -> None:
    """Refuse unknown and missing keys. `also` names keys that the caller has taken for itself."""
    known, takes_any = parameters(target)
    if not takes_any:
        check_keys(arguments, [*known, *also], where)
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in arguments:
            raise ConfigError(f"The key `{name}` is missing in {where}.")


class Registry(MMEngineRegistry):  # type: ignore[misc]
    """MMEngine's registry, without its import of torch and with errors that name the fix."""

    def __init__(self, name: str, *homes: str) -> None:
        """`homes` are the modules that register our own components. They are imported when a name is not yet known."""
        super().__init__(name, scope="ais_bench")
        self._homes = homes
        self.adapt: Callable[[type], type] = lambda kind: kind  # `compat` fits users' AISBench classes to ours
        self._adapted: dict[type, type] = {}

    @overload
    def register_module(
        self, name: str | list[str] | None = None, force: bool = True
    ) -> Callable[[Component], Component]: ...

    @overload
    def register_module(
        self, name: str | list[str] | None = None, force: bool = True, *, module: Component
    ) -> Component: ...

    def register_module(self, name: Any = None, force: bool = True, module: Any = None) -> Any:
        """A later registration replaces an earlier one, but ours never replaces a user's."""

        def register(component: Any) -> Any:
            for each in [name] if isinstance(name, str) else name or [component.__name__]:
                if each not in self.module_dict or not is_ours(component):
                    self.module_dict[each] = component
            return component

        return register(module) if module else register

    def get(self, key: str) -> Any:
        for home in self._homes:
            if key not in self.module_dict:
                # A package that imports its modules on demand does so when asked for the name.
                getattr(importlib.import_module(f"..{home}", __package__), key, None)
        return self.module_dict.get(key)

    def resolve(self, kind: Any) -> Any:
        """The class or function for a `type` value: itself, a registered name or a dotted path."""
        found = kind if callable(kind) else self._named(kind)
        if isinstance(found, type) and not is_ours(found):
            if found not in self._adapted:
                self._adapted[found] = self.adapt(found)
            return self._adapted[found]
        return found

    def _named(self, kind: Any) -> Any:
        if not isinstance(kind, str):
            raise ConfigError(f"A {self.name} needs a `type`: a class, a function or a name, not {kind!r}.")
        # A saved config has our classes' paths as they were then.
        if found := self.get(kind.rpartition(".")[2] if kind.startswith(PACKAGE) else kind):
            return found
        with user_code(f"Importing {kind}"):
            try:
                if "." in kind and callable(found := pkgutil.resolve_name(kind)):
                    return found
            except (ImportError, AttributeError, ValueError) as error:
                if user_location(error):
                    raise
        if load_plugins() and (found := self.get(kind)):
            return found
        raise ConfigError(f"No {self.name} `{kind}`.{suggestion(kind.rpartition('.')[2], self.module_dict)}")

    def split(self, cfg: Any) -> tuple[Any, dict[str, Any]]:
        """A component's class or function, and its other keys."""
        if not isinstance(cfg, Mapping):
            return self.resolve(cfg), {}
        arguments = dict(cfg)
        return self.resolve(arguments.pop("type", None)), arguments

    def build(self, cfg: Any, offered: Mapping[str, Any] | None = None, **supplied: Any) -> Any:
        """`offered` values are passed only to a target that requires them."""
        target, arguments = self.split(cfg)
        for name, value in (offered or {}).items():
            if (parameter := parameters(target)[0].get(name)) and parameter.default is parameter.empty:
                arguments.setdefault(name, value)
        arguments |= supplied
        check_arguments(target, arguments, f"the {self.name} {target.__name__}")
        with user_code(f"Building the {self.name} {target.__name__}"):
            return target(**arguments)

    def bind(self, cfg: Any, supplied: Sequence[str] = ()) -> Callable[[Any], Any]:
        """A function of one text, with the config's other keys filled in. The caller gives those in `supplied`."""
        target, arguments = self.split(cfg)
        if not arguments and not inspect.isfunction(target):
            return target  # type: ignore[no-any-return]  # such as str.strip
        names = list(parameters(target)[0]) or ["text"]
        later = dict.fromkeys(name for name in names if name == names[0] or name in supplied)
        check_arguments(target, later | arguments, f"the {self.name} {getattr(target, '__name__', '')}")
        return functools.partial(target, **arguments)


LOAD_DATASET = Registry("dataset loader", "datasets")
TEXT_POSTPROCESSORS = Registry("postprocessor", "utils.postprocess", "datasets")
ICL_EVALUATORS = Registry("evaluator", "openicl.icl_evaluator", "datasets")
ICL_INFERENCERS = Registry("inferencer", "openicl.icl_inferencer", "datasets")
ICL_RETRIEVERS = Registry("retriever", "openicl.icl_retriever")
ICL_PROMPT_TEMPLATES = Registry(
    "prompt template", "openicl.icl_prompt_template", "openicl.icl_raw_prompt_template", "datasets"
)
MODELS = Registry("model", "models")
PARTITIONERS = Registry("partitioner", "partitioners")
RUNNERS = Registry("runner", "runners")
TASKS = Registry("task", "tasks")
SUMMARIZERS = Registry("summarizer", "summarizers")
PERF_METRIC_CALCULATORS = Registry("performance calculator", "calculators")
