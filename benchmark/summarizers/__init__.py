"""From results to tables, notes and the report."""

from ..core.reexport import reexport
from .default import DefaultSummarizer

__all__ = ["DefaultSummarizer"]
__getattr__ = reexport({"DefaultPerfSummarizer": "perf.summarizer"})
