"""The import paths of OpenCompass, and those of AISBench that have no module here, while a config loads."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from ..core.errors import ConfigError, suggestion

OURS = "ais_bench.benchmark"
OPENCOMPASS = "opencompass"
_EVALUATORS = ("openicl.icl_evaluator", "datasets.utils.llm_judge", "datasets.custom.llm_evaluator")
_TEMPLATES = ("openicl.icl_prompt_template", "openicl.icl_raw_prompt_template", "openicl.icl_mm_prompt_template")
# A module under `opencompass.` or `ais_bench.benchmark.`, with all below it -> our modules that hold its names.
_HOMES: dict[str, tuple[str, ...]] = {
    "datasets": ("datasets", "datasets.utils.datasets", *_EVALUATORS),
    "evaluator": _EVALUATORS,
    "models": ("models", "models.output"),
    "openicl": (
        *("openicl.icl_inferencer", "openicl.icl_retriever", "openicl.icl_dataset_reader"),
        *(*_TEMPLATES, *_EVALUATORS, "datasets.bfcl"),
    ),
    "utils": (
        *("utils.postprocess.text_postprocessors", "utils.postprocess.model_postprocessors"),
        *("utils.prompt", "datasets.utils.datasets"),
    ),
    **{name: (name,) for name in ("calculators", "partitioners", "registry", "runners", "summarizers", "tasks")},
}
_RENAMED = {"MATHVerifyEvaluator": "MATHEvaluator"}


class Missing(type):
    """Stands for a component that we lack. Configs import much that they never use, so only a use is an error."""

    reason: str

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Missing:
        for base in bases:
            if isinstance(base, Missing):
                base.refuse()
        return super().__new__(cls, name, bases, namespace)

    def refuse(cls, *arguments: Any, **named: Any) -> NoReturn:
        raise ConfigError(cls.reason)

    __call__ = __getitem__ = __iter__ = refuse

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        cls.refuse()


def is_mapped(module: str) -> bool:
    return f"{module}.".startswith((f"{OURS}.", f"{OPENCOMPASS}."))


def find(module: str, name: str, where: str) -> Any:
    """What `from module import name` gives. `where` is the place of that import."""
    path = module.removeprefix(OURS).removeprefix(OPENCOMPASS).lstrip(".")
    known: set[str] = set()
    for home in (path, *_HOMES.get(path.partition(".")[0], ())):
        try:
            ours = importlib.import_module(f"{OURS}.{home}".rstrip("."))
        except ModuleNotFoundError:
            continue
        if (found := getattr(ours, _RENAMED.get(name, name), None)) is not None:
            return found
        known.update(each for each in dir(ours) if not each.startswith("_"))
    from ..core.plugins import load_plugins

    for plugin in load_plugins():
        with suppress(KeyError):
            return vars(sys.modules[f"{plugin.__name__}.{path}"])[name]
    typos = get_close_matches(name, known, cutoff=0.9)  # most names here end alike, so only a slip is worth a hint
    reason = f"{where}: ais_bench has no `{name}` (from `{module}`).{suggestion(name, typos)}"
    return Missing(name, (), {"reason": reason})


class _Mapped(ModuleType):
    __path__: list[str] = []  # noqa: RUF012 (it makes the module a package)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self.__name__ == OPENCOMPASS:
            return importlib.import_module(f"{OPENCOMPASS}.{name}")
        frame = sys._getframe(1)
        return find(self.__name__, name, f"{frame.f_code.co_filename}, line {frame.f_lineno}")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if _is_opencompass(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Mapped(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def _is_opencompass(name: str) -> bool:
    return name.partition(".")[0] == OPENCOMPASS


@contextmanager
def opencompass_mapped() -> Iterator[None]:
    """For the modules beside a config too. A real OpenCompass in this process is left as it was."""

    def take_out() -> dict[str, ModuleType]:
        return {
            name: sys.modules.pop(name)
            for name in list(sys.modules)
            if name.startswith(OPENCOMPASS) and _is_opencompass(name)
        }

    finder, real = _Finder(), take_out() if OPENCOMPASS in sys.modules else {}
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        if OPENCOMPASS in sys.modules:
            take_out()
        sys.modules.update(real)


def resolved(value: Any) -> Any:
    """A config's value with OpenCompass's dotted `type` paths looked up. Refuses a component that we lack."""
    if isinstance(value, Missing):
        value.refuse()
    if isinstance(value, dict):
        if isinstance(kind := value.get("type"), str) and kind.startswith(f"{OPENCOMPASS}."):
            module, _, name = kind.rpartition(".")
            value["type"] = find(module, name, "In the config")
        for item in value.values():
            resolved(item)
    elif isinstance(value, (list, tuple)):
        for item in value:
            resolved(item)
    return value
