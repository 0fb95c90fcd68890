"""The shipped benchmarks' summary groups. A run loads only those that it can fill, as each imports its benchmark."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .catalog import shipped_root
from .execute import execute_config, plain


def with_benchmark_groups(summarizer: Any, datasets: Sequence[dict[str, Any]]) -> Any:
    """Resolves `benchmark_groups=True`. `groups/NAME.py` is loaded when some dataset has NAME in its abbr."""
    if not isinstance(summarizer, dict) or "benchmark_groups" not in summarizer:
        return summarizer
    resolved = dict(summarizer)
    abbrs = " ".join(str(dataset.get("abbr")).lower() for dataset in datasets)
    files = sorted(shipped_root().glob("summarizers/groups/[!_]*.py")) if resolved.pop("benchmark_groups") else []
    needed = [file for file in files if file.stem in abbrs]
    groups = [group for file in needed for group in execute_config(file)[f"{file.stem}_summary_groups"]]
    return resolved | {"summary_groups": [*plain(groups), *resolved.get("summary_groups", ())]}
