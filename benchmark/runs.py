"""Reads stored runs: `open_run("outputs/default").scores()`."""

from .workflows.history.reader import Run, Sample, list_runs, open_run
from .workflows.history.scores import Score

__all__ = ["Run", "Sample", "Score", "list_runs", "open_run"]
