"""`--url A B`: a model for each server. The first is the reference."""

from __future__ import annotations

from string import ascii_uppercase
from typing import Any, TypeVar

from ..core.errors import ConfigError
from ..core.registry import MODELS, accepts
from .execute import plain
from .options import Options

Entry = dict[str, Any]
Value = TypeVar("Value")
_NO_KEY = "EMPTY"  # what servers without keys are sent by custom; a blank one would let the environment's key through


def on_each_server(models: list[Entry], options: Options) -> list[Entry]:
    """Models, keys and served names go with the addresses in order, or one of them with all."""
    count = len(options.urls)
    if count > len(ascii_uppercase):
        raise ConfigError(f"--url takes at most {len(ascii_uppercase)} addresses.")
    keys = _for_each(options.api_keys, count, "keys in --api-key")
    names = _for_each(options.model_name or [], count, "names in --model-name")
    placed = []
    for position, model in enumerate(_for_each(models, count, "models")):
        kind = MODELS.split(model)[0]
        if not accepts(kind, "url"):
            raise ConfigError(f"--url does not apply to the model `{model.get('abbr')}`.")
        entry = plain(model) | {"url": options.urls[position]}
        if keys:
            entry["api_key"] = keys[position] or _NO_KEY
        if names:
            entry[kind.name_key] = names[position]
        if len(models) == 1:  # named by its place, since --reuse may find the server at another address
            entry["abbr"] = f"{model.get('abbr')}-{ascii_uppercase[position]}"
            entry.pop("summarizer_abbr", None)
        placed.append(entry)
    return placed


def _for_each(values: list[Value], count: int, what: str) -> list[Value]:
    if len(values) not in (0, 1, count):
        raise ConfigError(f"--url has {count} addresses, for {len(values)} {what}. Give one for each, or one for all.")
    return values * count if len(values) == 1 else values
