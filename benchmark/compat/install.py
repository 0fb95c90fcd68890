"""Plugs the adapters into the core, which knows nothing of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ..config.catalog import shipped_root
from ..config.execute import Dialect
from ..core.errors import ConfigError
from ..core.introspection import own_classes
from ..core.redaction import log
from ..core.registry import ICL_EVALUATORS, ICL_INFERENCERS, ICL_PROMPT_TEMPLATES, MODELS
from . import opencompass
from .import_map import opencompass_mapped, resolved
from .importer import ForeignImporter

# Methods of AISBench's classes that ours never call, each with those of which the class must then define one.
_UNCALLED = {"is_equal": ("grade", "score"), "generate_item": ("render",), "generate_ice_item": ("render_example",)}
_REWORDED = Path(__file__).with_name("reworded.txt")  # our configs that have an AISBench name and another prompt


class _Dialect(Dialect):
    importer = ForeignImporter

    def __init__(self) -> None:
        self._reworded: dict[str, None] = {}

    def loading(self) -> AbstractContextManager[None]:
        return opencompass_mapped()

    @contextmanager
    def choosing(self) -> Iterator[None]:
        self._reworded = {}
        yield
        if self._reworded:
            log.warning(
                "%s: our prompt is not worded as AISBench's, so scores can differ. For AISBench's own, add "
                "--config-dir PATH/ais_bench/benchmark/configs.",
                ", ".join(self._reworded),
            )

    def chose(self, config: Path) -> None:
        shipped = config.resolve().is_relative_to(shipped_root().resolve())
        if shipped and config.stem in _REWORDED.read_text(encoding="utf-8").split():
            self._reworded[config.stem] = None

    def translate(self, values: dict[str, Any], folders: list[Path]) -> None:
        opencompass.translate(resolved(values), folders)

    def is_of_another_row(self, stored_prompt: Any, stored_gold: Any, gold: Any, inputs: list[Any]) -> bool:
        """It is if it has another gold, and another question."""
        if str(stored_gold) == str(gold):
            return False
        question = max(map(str, inputs), key=len, default="")
        # Only letters and digits, since loaders and templates differ in the rest.
        own, asked = (re.sub(r"\\[nrt]|[\W_]", "", text) for text in (question, str(stored_prompt)))
        return len(asked) >= len(own) and own not in asked


def _never_called(kind: type, name: str, instead: str) -> ConfigError:
    return ConfigError(f"{kind.__name__} defines `{name}`, which ais_bench never calls. Define {instead}.")


def _checked(kind: type) -> type:
    """Refuses a class whose code would be passed over without a word."""
    defined = {name for base in own_classes(kind) for name in vars(base)}
    for name, instead in _UNCALLED.items():
        if name in defined and defined.isdisjoint(instead):
            raise _never_called(kind, name, f"`{instead[0]}`")
    return kind


def _adapted_model(kind: type) -> type:
    from .local_model import BaseModel
    from .service_model import with_hooks

    if hasattr(kind, "generate") and not issubclass(kind, BaseModel):
        raise _never_called(kind, "generate", "the hooks of BaseAPIModel, or a BaseModel")
    return with_hooks(kind)


def _adapted_inferencer(kind: type) -> type:
    from .inferencers import with_hooks

    return with_hooks(kind)


def install() -> None:
    Dialect.current = _Dialect()
    MODELS.adapt, ICL_INFERENCERS.adapt = _adapted_model, _adapted_inferencer
    ICL_EVALUATORS.adapt = ICL_PROMPT_TEMPLATES.adapt = _checked
