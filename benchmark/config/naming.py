"""Keeps a score from being filed under the name of a model that did not answer."""

from __future__ import annotations

import os
from typing import Any

from ..core.filenames import readable

Entry = dict[str, Any]


def named_after_their_model(models: list[Entry]) -> set[str]:
    """The abbrs that are their model's name, or begin with it, as in `Qwen2-7B-fp8`."""
    return {
        model["abbr"]
        for model in models
        if (name := _short_name(model)) and f"{model.get('abbr')}-".lower().startswith(f"{name}-".lower())
    }


def follow_the_model(values: Entry, abbrs: set[str]) -> None:
    """Rename those entries whose model a flag has replaced."""
    stale = abbrs - named_after_their_model(values["models"])
    renamed = {model["abbr"]: _short_name(model) for model in values["models"] if model.get("abbr") in stale}
    for holder in (values, *(values.get("model_dataset_combinations") or ())):
        for model in holder["models"]:
            if name := renamed.get(model.get("abbr")):
                model["abbr"] = name
                model.pop("summarizer_abbr", None)


def _short_name(model: Entry) -> str:
    name = model.get("model") or model.get("model_name") or (model.get("attr") != "service" and model.get("path"))
    return readable(os.path.basename(os.path.abspath(name))) if name and isinstance(name, str) else ""
