"""The sampling values that a benchmark's protocol fixes, for a model whose user has set none."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..core.errors import ConfigError
from ..core.grades import Row
from ..models.entry import ModelEntry

OF_A_JUDGE = {"temperature": 0}


def left_to_the_protocol(values: Any, model: ModelEntry) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise ConfigError("`sampling` in `infer_cfg` must be a dict, such as dict(temperature=0).")
    own = model.model.generation_kwargs
    if own.get("do_sample") is False:
        return {}
    return {key: value for key, value in values.items() if key not in own and key not in model.policy.omit_sampling}


def for_row(values: dict[str, Any], row: Row) -> dict[str, Any]:
    """A temperature may be a dict, by the row's `category`; its key `default` is for the others."""
    by_category = values.get("temperature")
    if not isinstance(by_category, Mapping):
        return values
    temperature = by_category.get(row.get("category"), by_category.get("default"))
    return {key: value for key, value in (values | {"temperature": temperature}).items() if value is not None}
