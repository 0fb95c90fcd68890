"""From the name of a task, group or tag, or from a YAML file, to dataset entries. No data is read here."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from ...core.errors import ConfigError, missing_extra, suggestion
from ..utils.datasets import cache_folder

Entry = dict[str, Any]
Index = dict[str, str | list[str]]  # a name's YAML file; for a tag, the names of its tasks
_OF_THE_GROUP = ("group", "group_alias", "task", "aggregate_metric_list", "metadata")  # other keys are for its tasks
_NOT_TEXT = ("doc_to_image", "doc_to_audio")


def read_yaml(file: str | Path, with_functions: bool) -> Entry:
    """`with_functions` imports the Python files that it names."""
    from lm_eval.tasks._yaml_loader import load_yaml

    try:
        return dict(load_yaml(file, resolve_func=with_functions))
    except Exception as error:  # of YAML, or of the task's own imports
        raise ConfigError(f"Cannot load {file}: {' '.join(str(error).split())}") from None


def _index_of(entries: dict[str, Any]) -> Index:
    return {name: str(entry.yaml_path) if entry.yaml_path else sorted(entry.tags) for name, entry in entries.items()}


@functools.cache
def shipped_index() -> Index:
    """The library reads its 14,000 files for this, which takes seconds, so the result is kept."""
    import lm_eval.tasks

    folder = Path(lm_eval.tasks.__file__).parent
    file = cache_folder() / f".lm-eval-{version('lm_eval')}.json"
    state = f"{folder} {max(path.stat().st_mtime_ns for path in folder.iterdir() if path.name != '__pycache__')}"
    if file.is_file() and (kept := msgspec.json.decode(file.read_bytes()).get(state)):
        return dict(kept)
    index = _index_of(lm_eval.tasks.TaskManager().task_index)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_suffix(f".{os.getpid()}")).write_bytes(msgspec.json.encode({state: index}))
        draft.replace(file)
    except OSError:
        pass  # a cache that cannot be written costs only time
    return index


def _neighbours(file: Path) -> Index:
    """The tasks that a user's group may name beside the library's."""
    from lm_eval.tasks._index import TaskIndex

    entries: dict[str, Any] = {}
    for path in sorted(file.parent.glob("*.y*ml")):
        try:
            TaskIndex.process_cfg(read_yaml(path, with_functions=False), path, entries)
        except (ConfigError, ValueError):
            continue  # a file of another program
    return _index_of(entries)


def refusal(config: Entry, may_run_code: bool) -> str | None:
    """Why a task cannot run here, by its config as it is before any of its Python is imported."""
    if any(config.get(key) for key in _NOT_TEXT):
        return "it has images or audio"
    if not may_run_code and (config.get("unsafe_code") or "code_eval" in str(config.get("metric_list"))):
        return "it runs model-written code outside our sandbox. --no-sandbox allows that"
    return None


class Expansion:
    """The tasks behind one name or file, and the summary groups that their aggregates ask for."""

    def __init__(self, wanted: str) -> None:
        if not find_spec("lm_eval"):
            raise missing_extra(f"lm_eval:{wanted}", "lm-eval")
        self.groups: list[Entry] = []
        self._own: Index = {}
        if wanted.endswith((".yaml", ".yml")):
            if not (file := Path(wanted).expanduser().resolve()).is_file():
                raise ConfigError(f"There is no lm-eval task file {wanted}.")
            if "group" in read_yaml(file, with_functions=False):
                self._own = _neighbours(file)
            self.entries = list(self._file(str(file), {}))
        else:
            self.entries = list(self._named(wanted, {}))

    def _find(self, name: str) -> str | list[str] | None:
        return self._own.get(name) or shipped_index().get(name)

    def _named(self, name: str, overrides: Entry) -> Iterator[Entry]:
        found = self._find(name)
        if found is None:
            hint = suggestion(name, [*self._own, *shipped_index()]) or " `lm_eval ls tasks` shows the names."
            raise ConfigError(f"lm-eval has no task or group `{name}`.{hint}")
        if isinstance(found, str):
            return self._file(found, overrides)
        return (entry for member in found for entry in self._named(member, overrides))

    def _file(self, file: str, overrides: Entry) -> Iterator[Entry]:
        config = read_yaml(file, with_functions=False)
        if "group" in config and "class" not in config:
            yield from self._group(read_yaml(file, with_functions=True), overrides)
        elif isinstance(config.get("task"), str):
            yield _entry(config["task"], file, overrides)
        else:
            raise ConfigError(f"{file} needs a name in `task`, or a `group` with a list of tasks.")

    def _group(self, config: Entry, overrides: Entry) -> Iterator[Entry]:
        overrides = {key: value for key, value in config.items() if key not in _OF_THE_GROUP} | overrides
        if not isinstance(members := config.get("task"), list):
            raise ConfigError(f"The lm-eval group `{config['group']}` needs a list in `task`.")
        entries = [entry for member in members for entry in self._member(member, overrides)]
        if aggregates := config.get("aggregate_metric_list"):
            first = aggregates[0] if isinstance(aggregates, list) else aggregates
            group: Entry = {"name": _abbr(config["group"]), "subsets": [entry["abbr"] for entry in entries]}
            self.groups.append(group | ({"weights": "questions"} if first.get("weight_by_size", True) else {}))
        return iter(entries)

    def _member(self, member: str | Entry, overrides: Entry) -> Iterator[Entry]:
        if isinstance(member, str):
            return self._named(member, overrides)
        key = "group" if "group" in member else "task"
        if key not in member:
            raise ConfigError(f"A member of an lm-eval group needs a `task` or a `group`: {member!r:.80}")
        own = overrides | {name: value for name, value in member.items() if name != key}
        if self._find(member[key]):
            return self._named(member[key], own)
        return self._group(member, overrides) if key == "group" else iter([_entry(member[key], None, own)])


def _abbr(name: str) -> str:
    """Its prompts and rules are not those of our benchmark of that name."""
    return f"lm_eval_{name}"


def _entry(name: str, file: str | None, overrides: Entry) -> Entry:
    return {"abbr": _abbr(name), "name": name, "path": file, "overrides": overrides}
