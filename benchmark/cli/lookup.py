"""`--search` and `--list`."""

from __future__ import annotations

import re
import textwrap
from pathlib import Path

from ..config.catalog import FOLDERS, config_files, description, find_config, split_name
from ..config.options import Options
from ..core.errors import ConfigError, suggestion

_CARD_LINE = re.compile(r"^(Source|Licence|Size|Prompt|Metric|Rule): (.*(?:\n +\S.*)*)", re.MULTILINE)


def card(config: Path) -> dict[str, str]:
    """A benchmark's source, licence, size, prompt, metric and rule, from its config's docstring."""
    return {name: " ".join(text.split()) for name, text in _CARD_LINE.findall(description(config))}


def search(options: Options) -> str:
    from tabulate import tabulate

    named = [
        *(("model", "--models", name) for name in options.models or ()),
        *(("dataset", "--datasets", name) for name in options.datasets or ()),
        *([("summarizer", "--summarizer", options.summarizer)] if options.summarizer else []),
        *([("recipe", "--recipe", options.recipe)] if options.recipe else []),
    ]
    if not named:
        raise ConfigError("--search needs names, as in: ais_bench --models vllm_api_general_chat --search")
    rows = [(flag, name, find_config(kind, split_name(name)[0], options.config_dir)) for kind, flag, name in named]
    return tabulate(rows, ["Task Type", "Task Name", "Config File Path"], tablefmt="fancy_grid")


def listing(word: str, config_dir: str) -> str:
    """Each config's first line, and each benchmark's card; with a word, the matching configs' whole descriptions."""
    sections: list[str] = []
    names: list[str] = []
    for kind in FOLDERS:
        first_of_name: dict[str, Path] = {}
        for path in config_files(kind, config_dir):
            first_of_name.setdefault(path.stem, path)
        names += first_of_name
        lines = []
        for name, path in sorted(first_of_name.items(), key=lambda item: item[0].lower()):
            headline, _, rest = description(path).partition("\n")
            if word.lower() in f"{kind}s {name} {headline}".lower():
                lines.append(f"  {name:<44} {headline}".rstrip())
                lines += [textwrap.indent(rest.strip(), " " * 6)] if (word and rest.strip()) or card(path) else []
        sections += ["\n".join([f"{kind.capitalize()}s", *lines])] if lines else []
    if not sections:
        raise ConfigError(f"No config matches `{word}`.{suggestion(word, names)}")
    return "\n\n".join(sections)
