"""`--download`: fetch the named datasets, and stop."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..config.load import load_config
from ..config.options import Options
from ..core.redaction import log
from ..datasets.entry import build_dataset
from ..datasets.utils.datasets import DataRoots, cache_folder, searching
from .command import CommandResult


def _size(cfg: dict[str, Any]) -> tuple[int, int]:
    """Loading is what downloads. Gives the rows that are there, and those that the benchmark has."""
    dataset = build_dataset(cfg).dataset
    return dataset.reader.available, dataset.full_size() or 0


def run_download(options: Options) -> CommandResult:
    needs_a_model = not (options.models or options.config or options.recipe)  # only to make a whole config
    config = load_config(replace(options, models=["vllm_api_general_chat"]) if needs_a_model else options)
    folder = Path(options.data_dir).expanduser() if options.data_dir else cache_folder()
    with searching(DataRoots(config_folder=config.folder, download_into=folder, source=options.data_source)):
        sizes = {cfg["abbr"]: _size(cfg) for cfg in config.datasets}
    if short := [abbr for abbr, (held, whole) in sizes.items() if held < whole]:
        message = "%s: the copy that was already in %s is partial. Move it away to download the whole benchmark."
        log.warning(message, ", ".join(short[:3]) + (", ..." if len(short) > 3 else ""), folder)
    rows = sum(held for held, _ in sizes.values())
    text = f"{rows:,} rows are ready in {folder}. On another machine, give that folder as --data-dir."
    return CommandResult(text, {"folder": str(folder), "questions": rows})
