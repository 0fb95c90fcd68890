"""Builds the argument parser from the declared options."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from typing import NoReturn

from .. import __version__
from ..config.options import Options, flag_name
from ..config.options.run import FOR_EACH_SERVER, SAMPLING_KEYS
from ..core.errors import ConfigError, suggestion
from .once import Once

_OPENING = """\
Evaluates a large language model, or the server that runs it.

examples:
  score a server        ais_bench --url http://localhost:8000 --datasets gpqa
  use your own file     ais_bench --url URL --custom-dataset-path mine.xlsx
  gate a build          ais_bench --url OLD NEW --datasets mmlu --margin 1
  check a deployment    ais_bench --url URL --mode check
  time it               ais_bench --url URL --mode perf --datasets synthetic_gen
  finish the last run   ais_bench --reuse
  show the benchmarks   ais_bench --list"""
_MAIN_FLAGS = (
    "url",
    "api_key",
    "datasets",
    "models",
    "mode",
    "num_prompts",
    "repeats",
    "max_out_len",
    "reuse",
    "dry_run",
)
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


class _Completion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, _: object, shell: object, flag: str | None = None) -> None:
        from .completion import script

        print(script(parser, str(shell)))
        parser.exit()


def _parser() -> tuple[_Parser, list[str]]:
    """The parser, and the names of its flags."""
    parser = _Parser(
        prog="ais_bench",
        usage="ais_bench [CONFIG.py] [flags]",
        description=_OPENING,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        add_help=False,
    )
    main = parser.add_argument_group("What most runs need")
    groups = {section: parser.add_argument_group(section.__doc__) for section in Options.__bases__}
    declared = {field.name: (group, field) for section, group in groups.items() for field in fields(section)}
    known = ["--help", "--version", "--completion"]
    for name in dict.fromkeys([*_MAIN_FLAGS, *declared]):
        group, field = declared[name]
        settings = dict(field.metadata)
        names = [*settings.pop("aliases"), flag_name(name)]
        if settings.get("nargs") == "+":  # a flag that is given twice must not lose its first values
            settings["action"] = "extend"
        elif "positional" not in settings:
            settings.setdefault("action", Once)
        group = main if name in _MAIN_FLAGS else group
        group.add_argument(*([name] if settings.pop("positional", False) else names), **settings)
        known += names
    last = parser.add_argument_group("The command itself")
    last.add_argument("-h", "--help", action="help", help="show this text")
    last.add_argument("--version", action="version", version=f"ais_bench {__version__}", help="show the version")
    shells, purpose = ("bash", "zsh", "tcsh"), "print a script that completes flags, paths and names in your shell"
    last.add_argument("--completion", action=_Completion, choices=shells, default=argparse.SUPPRESS, help=purpose)
    return parser, known


def parse_options(words: Sequence[str]) -> Options:
    try:
        return _parse(words)
    except ConfigError as error:
        for file in _junit_files(words):  # or CI would read an earlier pass
            from ..workflows.history.junit import record_refusal

            record_refusal(file, error)
        raise


def _junit_files(words: Sequence[str]) -> list[str]:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("--junit", action="append", nargs="?", default=[])
    return list(filter(None, parser.parse_known_args(words)[0].junit))


def _parse(words: Sequence[str]) -> Options:
    parser, known = _parser()
    if not words:
        parser.print_help()
        parser.exit(ConfigError.exit_status)
    _refuse_split_key(words)
    given, unknown = parser.parse_known_args(words)
    if unknown:
        # Only the flag's name is repeated, since its value may be a key.
        name = next((word.partition("=")[0] for word in unknown if word.startswith("-")), None)
        raise ConfigError(f"Unknown flag `{name}`.{_hint(name, known)}" if name else "Give at most one config file.")
    _take_back_config(given)
    if (
        given.config
        and not os.path.exists(given.config)
        and not given.config.endswith(".py")
        and (given.api_key or given.judge_api_key)
    ):
        raise ConfigError("A word is left over. It is not shown, as it may be part of a key: put that in quotes.")
    return Options.from_keywords(vars(given))


def _refuse_split_key(words: Sequence[str]) -> None:
    """The second word would pass for a config file or for another key, and be shown in an error."""
    pairs = (f"{first}={second}" for first, second in pairwise(words))
    for word in (*words, *pairs):
        if found := re.fullmatch(r"(?i)(--[\w-]*api-key)=(?:bearer|basic|authorization:)", word):
            raise ConfigError(f"Give {found[1]} the key alone, without `Bearer` or the header's name.")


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
