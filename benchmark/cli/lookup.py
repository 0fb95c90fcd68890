"""`--search` and `--list`."""

from __future__ import annotations

import textwrap
from pathlib import Path

from ..config.catalog import FOLDERS, config_files, description, find_config, shipped_root, split_name
from ..config.options import Options
from ..core.errors import ConfigError, suggestion


def _details(name: str, described: str) -> str:
    """A config's description, after the card of the benchmark that it stands for."""
    from ..datasets import cards

    facts = cards()[name].describe() if name in cards() else {}
    return "\n".join([*(f"{fact}: {text}" for fact, text in facts.items()), described]).strip()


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


def _is_variant(path: Path) -> bool:
    """Whether it is one of a shipped benchmark's other prompts. Only its main config describes the prompt."""
    return path.is_relative_to(shipped_root().resolve() / "datasets") and "\nPrompt:" not in description(path)


def listing(word: str, config_dir: str) -> str:
    """A line for each model, benchmark and recipe; with a word, all about the configs that match it."""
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
            if not word and not _is_variant(path):
                lines.append(f"  {name:<28} {headline.partition('. ')[0].removesuffix('.')}".rstrip())
            elif word and word.lower() in f"{kind}s {name} {headline}".lower():
                lines.append(f"  {name:<44} {headline}".rstrip())
                if details := _details(name, rest.strip()):
                    lines.append(textwrap.indent(details, " " * 6))
        if lines:
            sections.append("\n".join([f"{kind.capitalize()}s", *lines]))
    if not sections:
        raise ConfigError(f"No config matches `{word}`.{suggestion(word, names)}")
    if not word:
        sections.append("`ais_bench --list gpqa` shows one benchmark's source, licence, size and other prompts.")
    return "\n\n".join(sections)
