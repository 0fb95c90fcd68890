"""Dataset entries for users' own files: `--custom-dataset-*`, and a `path` with no `type`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError
from ..core.filenames import readable
from .options import Options, flag_name

Entry = dict[str, Any]
LOADER = "QuestionFile"
_KEYS = ("data_type", "columns", "answer_format", "encoding", "sheet", "meta_path", "infer_method", "schema")
# By option, the key that it sets in such an entry.
_KEY_OF_OPTION = {f"custom_dataset_{key}": key for key in _KEYS} | {key: key for key in ("judge_rubric", "judge_scale")}


def flagged_entry(options: Options) -> Entry:
    return {"path": _here_first(options.custom_dataset_path or "")}


def _here_first(name: str) -> str:
    """What is in the current folder outranks --data-dir."""
    path = Path(name).expanduser()
    return str(path.absolute() if path.exists() else path)


def complete_entries(datasets: list[Entry], options: Options) -> None:
    """The rest of such an entry follows from the file's columns, once the loader has read them."""
    for entry in datasets:
        if "type" not in entry and isinstance(path := entry.get("path"), (str, os.PathLike)):
            entry["type"] = LOADER
            entry.setdefault("abbr", readable(Path(path).name).lstrip(".").partition(".")[0])
    files = [entry for entry in datasets if entry.get("type") == LOADER]
    for option, key in _KEY_OF_OPTION.items():
        if not (value := getattr(options, option)):
            continue
        if not files:
            raise ConfigError(f"{flag_name(option)} needs --custom-dataset-path, or an entry with only a `path`.")
        if key in ("schema", "judge_rubric"):
            value = _here_first(value)
        for entry in files:
            entry[key] = _column_names(value) if key == "columns" else value
    if options.system_prompt:
        for entry in datasets:
            entry["infer_cfg"] = {**(entry.get("infer_cfg") or {}), "system_prompt": options.system_prompt}
    _add_judges(datasets, files, wanted=bool(options.judge_url or options.judge_model))


def _add_judges(datasets: list[Entry], files: list[Entry], wanted: bool) -> None:
    judged = [entry for entry in files if entry.get("judge_rubric")]
    # Beside a dataset that has a judge, the judge's flags are that dataset's.
    if wanted and not judged and not any(entry.get("judge_infer_cfg") for entry in datasets):
        judged = [entry for entry in files if len(files) == 1 or entry.get("data_type") == "qa"]
    for entry in judged:
        entry.setdefault("judge_infer_cfg", {"inferencer": "GenInferencer"})


def _column_names(words: list[Any]) -> dict[str, str]:
    names: dict[str, str] = {}
    for word in words:
        if isinstance(word, dict):
            names |= word
            continue
        meaning, _, column = word.partition("=")
        if not column:
            raise ConfigError(f"--custom-dataset-columns takes words such as question=Prompt, not `{word}`.")
        names[meaning] = column
    return names
