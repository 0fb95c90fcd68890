"""Builds the argument parser from the declared options."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import fields
from typing import NoReturn

from .. import __version__
from ..config.options import Options, flag_name
from ..config.options.run import FOR_EACH_SERVER, SAMPLING_KEYS
from ..core.errors import ConfigError, suggestion

_EXAMPLE = "example: ais_bench --models vllm_api_general_chat --datasets gpqa --url http://localhost:8000"
# What other tools call a flag, where the nearest spelling would be the wrong one.
_SYNONYMS = {
    "max_tokens": "--max-out-len",
    "max_new_tokens": "--max-out-len",
    "limit": "--num-prompts",
    "concurrency": "--batch-size",
    "tasks": "--datasets",
    "num_return_sequences": "--repeats",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if choice := re.search(r"invalid choice: '(.*?)' \(choose from (.*)\)", message):
            message += "." + suggestion(choice[1], re.findall(r"\w+", choice[2]))
        raise ConfigError(message)


def parse_options(words: Sequence[str]) -> Options:
    parser = _Parser(prog="ais_bench", usage="ais_bench [CONFIG.py] [flags]", epilog=_EXAMPLE, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"ais_bench {__version__}")
    known = ["--help", "--version"]
    for section in Options.__bases__:
        group = parser.add_argument_group(section.__doc__)
        for field in fields(section):
            settings = dict(field.metadata)
            names = [*settings.pop("aliases"), flag_name(field.name)]
            if settings.get("nargs") == "+":  # a flag that is given twice must not lose its first values
                settings["action"] = "extend"
            group.add_argument(*([field.name] if settings.pop("positional", False) else names), **settings)
            known += names
    if not words:
        parser.print_help()
        parser.exit(ConfigError.exit_status)
    given, unknown = parser.parse_known_args(words)
    if unknown:
        # Only the flag's name is repeated, since its value may be a key.
        name = next((word.partition("=")[0] for word in unknown if word.startswith("-")), None)
        raise ConfigError(f"Unknown flag `{name}`.{_hint(name, known)}" if name else "Give at most one config file.")
    _take_back_config(given)
    return Options.from_keywords(vars(given))


def _take_back_config(given: argparse.Namespace) -> None:
    """A flag that takes several words also takes the config file of `--url URL CONFIG.py`."""
    for name in FOR_EACH_SERVER:
        values = getattr(given, name) or []
        for word in values[1:]:
            if "://" not in word and (word.endswith(".py") or os.path.isfile(word)):
                if given.config:
                    raise ConfigError("Give at most one config file.")
                given.config = word
                values.remove(word)


def _hint(name: str, known: list[str]) -> str:
    key = name.lstrip("-").replace("-", "_")
    if key in SAMPLING_KEYS and key not in _SYNONYMS:
        return f""" Sampling values are given as --generation-kwargs '{{"{key}": VALUE}}'."""
    return suggestion(_SYNONYMS.get(key, name), known) or " `ais_bench --help` lists the flags."
