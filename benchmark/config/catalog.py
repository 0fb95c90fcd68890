"""Finds config files by name, without running them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path

from ..core.errors import ConfigError, suggestion
from ..core.plugins import plugin_config_roots
from ..core.redaction import log

SHIPPED_PACKAGE = "ais_bench.benchmark.configs"
FOLDERS = {
    "model": ("models",),
    "dataset": ("datasets", "dataset_collections"),
    "summarizer": ("summarizers",),
    "recipe": ("recipes",),
}
_DOCSTRING = re.compile(r'\s*r?"""(.*?)"""', re.DOTALL)


def shipped_root() -> Path:
    spec = find_spec(SHIPPED_PACKAGE)
    assert spec and spec.origin
    return Path(spec.origin).parent


def config_files(kind: str, config_dir: str, plugins: bool = True) -> Iterator[Path]:
    """The configs of a kind: the user's first, then the shipped ones, then the plugins'."""
    roots = [Path(config_dir).expanduser().resolve(), shipped_root().resolve()]
    for root in dict.fromkeys(roots + (plugin_config_roots() if plugins else [])):
        for folder in FOLDERS[kind]:
            found = sorted((root / folder).rglob("[!_]*.py"))
            yield from (path for path in found if path.parent.name != "groups")


def find_config(kind: str, name: str, config_dir: str) -> Path:
    if name.endswith(".py") and Path(name).is_file():
        return Path(name).resolve()
    pattern = name.lower().removesuffix(".py")
    for plugins in (False, True):
        files = list(config_files(kind, config_dir, plugins))
        if matches := [path for path in files if fnmatchcase(path.stem.lower(), pattern)]:
            break
    else:
        hint = suggestion(pattern, (path.stem for path in files)) or " `ais_bench --list` shows the names."
        own_folder = Path(config_dir, FOLDERS[kind][0])
        raise ConfigError(f"No {kind} config `{name}`.{hint} Your own go in {own_folder}/.")
    own = [path for path in matches if not path.is_relative_to(shipped_root().resolve())]
    if len(matches := own or matches) > 1:  # a user's config hides the shipped one of its name on purpose
        log.warning("%d %s configs match `%s`; using %s", len(matches), kind, name, matches[0])
    return matches[0]


def split_name(name: str) -> tuple[str, str | None]:
    """`NAME/SUFFIX` picks other variables of a config than the usual ones."""
    if name.endswith(".py") or "/" not in name:
        return name, None
    stem, _, suffix = name.rpartition("/")
    return stem, suffix


def description(path: Path) -> str:
    match = _DOCSTRING.match(path.read_text(encoding="utf-8-sig", errors="replace"))
    return match[1].strip() if match else ""
