"""Dataset entries for users' own files: `--custom-dataset-*`, and a `path` with no `type`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError
from .options import Options, flag_name

Entry = dict[str, Any]
LOADER = "QuestionFile"
_KEYS = ("data_type", "columns", "answer_format", "encoding", "sheet", "meta_path", "infer_method")


def flagged_entry(options: Options) -> Entry:
    path = Path(options.custom_dataset_path or "").expanduser()
    return {"path": str(path.absolute() if path.exists() else path)}  # what is here outranks --data-dir


def complete_entries(datasets: list[Entry], options: Options) -> None:
    """The rest of such an entry follows from the file's columns, once the loader has read them."""
    for entry in datasets:
        if "type" not in entry and isinstance(path := entry.get("path"), (str, os.PathLike)):
            entry["type"] = LOADER
            entry.setdefault("abbr", Path(path).name.lstrip(".").partition(".")[0])
    files = [entry for entry in datasets if entry.get("type") == LOADER]
    for key in _KEYS:
        option = f"custom_dataset_{key}"
        if not (value := getattr(options, option)):
            continue
        if not files:
            raise ConfigError(f"{flag_name(option)} needs --custom-dataset-path, or an entry with only a `path`.")
        for entry in files:
            entry[key] = _column_names(value) if key == "columns" else value
    wants_judge = options.judge_url or options.judge_model
    # Beside a benchmark that has a judge, the judge's flags are that benchmark's.
    if wants_judge and not any(entry.get("judge_infer_cfg") for entry in datasets):
        for entry in files:
            if len(files) == 1 or entry.get("data_type") == "qa":
                entry["judge_infer_cfg"] = {"inferencer": "GenInferencer"}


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
