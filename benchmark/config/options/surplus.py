"""Refuses options that the command would not use."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import fields

from ...core.errors import ConfigError
from .custom import OwnData
from .flag import flag_name
from .run import JudgeOverrides, ModelOverrides, Selection

_OF_ASKING = (
    *(field.name for section in (Selection, OwnData, ModelOverrides, JudgeOverrides) for field in fields(section)),
    *("reuse", "dry_run", "max_cost", "download"),
)
_ALSO_OF_COMPARING = ("config_dir", "summarizer")


def refuse_surplus(given: Collection[str]) -> None:
    if "compare" in given:
        if "config" in given:
            raise ConfigError("--compare takes two runs, and no third run or config file. Compare them in pairs.")
        if unused := [name for name in _OF_ASKING if name in given and name not in _ALSO_OF_COMPARING]:
            raise ConfigError(f"--compare reads two stored runs, so it does not use {flag_name(unused[0])}.")
    if "list" in given and "config" in given:
        raise ConfigError("--list takes one word to look for.")
    if "url" in given and (host := next((name for name in ("host_ip", "host_port") if name in given), None)):
        raise ConfigError(f"--url is the whole address, so {flag_name(host)} would be ignored. Give one of the two.")
    if "resend_rejected" in given and "reuse" not in given:
        raise ConfigError("--resend-rejected works on an earlier run: add --reuse.")
