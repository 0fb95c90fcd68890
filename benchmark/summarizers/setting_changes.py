"""The recorded settings in which two paired runs differ."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .gap_tables import MOST_LISTED, listed
from .model_run import ModelRun
from .pairing import Pair
from .tables import Grid


def differing_settings(pair: Pair) -> list[dict[str, Any]]:
    changes: dict[str, list[tuple[Any, Any, str]]] = defaultdict(list)
    for dataset in pair.datasets:
        a, b = (side.settings(dataset) | _software(side) for side in (pair.a, pair.b))
        for name in a | b:
            if a.get(name) != b.get(name):
                changes[name].append((a.get(name), b.get(name), dataset))
    rows: list[dict[str, Any]] = []
    for name, found in changes.items():
        alike: dict[str, dict[str, Any]] = {}
        for a_value, b_value, dataset in found:
            row = {"setting": name, "a": a_value, "b": b_value, "datasets": []}
            alike.setdefault(repr((a_value, b_value)), row)["datasets"].append(dataset)
        rows += alike.values()
    return rows


def _software(side: ModelRun) -> dict[str, Any]:
    invocations = side.manifest.invocations
    return {"ais_bench": invocations[-1].versions.get("ais_bench")} if invocations else {}


def settings_grid(pair: Pair) -> Grid:
    """Hashes differ for each dataset, so a setting with many values gets one row."""
    by_name = defaultdict(list)
    for row in differing_settings(pair):
        by_name[row["setting"]].append(row)
    grid = []
    for name, rows in by_name.items():
        if len(rows) > MOST_LISTED:
            rows = [{"a": "various", "b": "various", "datasets": [each for row in rows for each in row["datasets"]]}]
        for row in rows:
            where = "all" if len(row["datasets"]) == len(pair.datasets) else listed(row["datasets"])
            grid.append([name, *("unset" if row[side] is None else str(row[side]) for side in "ab"), where])
    return grid and [["setting", "A", "B", "datasets"], *grid]
