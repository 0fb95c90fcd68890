"""Live progress on a terminal, and plain lines anywhere else."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from time import perf_counter
from typing import Any

from ..models.engine.client import Activity
from ..workflows.command import Watcher

_FIRST_LINE_SECONDS, _LONGEST_GAP_SECONDS = 2, 30


def _status(activity: Activity) -> str:
    parts = [f"{activity.reused + activity.done:,}/{activity.total:,}"]
    elapsed = (activity.ended or perf_counter()) - activity.started if activity.started else 0
    if activity.ended:
        parts.append(f"in {elapsed:.1f} s")
    elif activity.done:
        left = activity.total - activity.reused - activity.done
        parts.append(f"ETA {timedelta(seconds=round(elapsed / activity.done * left))}")
    else:
        parts.append("ETA -")
    parts.append(f"{activity.output_tokens / elapsed if elapsed else 0:,.0f} tokens/s")
    parts.append(f"{activity.errors:,} errors")
    counts = {"in flight": activity.in_flight, "stalled": activity.stalled, "failed": activity.failed}
    return "  ".join([*parts, *(f"{count:,} {label}" for label, count in counts.items() if count)])


def _last_error(activity: Activity) -> str:
    return f"last error: {activity.last_error[:160]}" if activity.last_error and not activity.ended else ""


class ConsoleWatcher(Watcher):
    @contextmanager
    def watching(self, activities: Sequence[Activity]) -> Iterator[None]:
        with (_live if sys.stderr.isatty() and activities else _lines)(activities):
            yield


@contextmanager
def _lines(activities: Sequence[Activity]) -> Iterator[None]:
    finished = threading.Event()

    def show(which: Sequence[Activity]) -> None:
        for activity in which:
            print(f"{activity.name}: {_status(activity)}  {_last_error(activity)}".rstrip(), file=sys.stderr)

    def report() -> None:
        gap = _FIRST_LINE_SECONDS
        while not finished.wait(gap):
            show([activity for activity in activities if activity.started and not activity.ended])
            gap = min(_LONGEST_GAP_SECONDS, gap + 3)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        show([activity for activity in activities if activity.done])


@contextmanager
def _live(activities: Sequence[Activity]) -> Iterator[None]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def draw() -> Any:
        table = Table.grid(padding=(0, 2))
        for activity in activities:
            bar = ProgressBar(activity.total, activity.reused + activity.done, width=20)
            table.add_row(Text(activity.name, "bold"), bar, Text(_status(activity)))
        errors = (Text(error, "yellow", no_wrap=True) for each in activities if (error := _last_error(each)))
        return Group(table, *errors)

    with Live(get_renderable=draw, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False):
        yield
