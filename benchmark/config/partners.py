"""A dataset's `partners`: by role, a model's entry, or the name of another role whose model plays this one too."""

from __future__ import annotations

from typing import Any

from ..core.errors import ConfigError
from .catalog import find_config
from .execute import execute_config, plain
from .options import Options

Entry = dict[str, Any]


def override_partners(datasets: list[Entry], options: Options) -> None:
    """Applies --user-url and the like. The judge's flags reach a judge that takes part in an episode."""
    flags = {
        "user": (options.user_model, options.user_url, options.user_model_name, options.user_api_key),
        "judge": (options.judge_model, options.judge_url, options.judge_model_name, options.judge_api_key),
    }
    for role, (config, *values) in flags.items():
        given = {key: value for key, value in zip(("url", "model", "api_key"), values, strict=True) if value}
        if not (config or given):
            continue
        casts = [dataset["partners"] for dataset in datasets if role in (dataset.get("partners") or ())]
        if role == "user" and not casts:
            raise ConfigError("The --user-* flags do not apply: none of these datasets has a simulated user.")
        for cast in casts:
            cast[role] = _base(cast, role, config, "url" in given, options) | given


def _base(cast: Entry, role: str, config: str | None, elsewhere: bool, options: Options) -> Entry:
    if config:
        return dict(plain(execute_config(find_config("model", config, options.config_dir))["models"][0]))
    if not isinstance(cast[role], str):
        return dict(cast[role])
    if elsewhere:  # the other role's key and name are not for this server
        return {"type": "VLLMCustomAPIChat", "max_out_len": None, "generation_kwargs": {"temperature": 0}}
    return dict(cast[cast[role]])
