"""The summarizer of load tests. It names the calculator; `show/` makes the tables and pages."""

from __future__ import annotations

from typing import Any

from ..core.registry import PERF_METRIC_CALCULATORS, SUMMARIZERS


@SUMMARIZERS.register_module()
class DefaultPerfSummarizer:
    def __init__(self, attr: str = "performance", calculator: dict[str, Any] | None = None) -> None:
        kind, keys = PERF_METRIC_CALCULATORS.split({"type": "DefaultPerfMetricCalculator", **(calculator or {})})
        self.calculator = PERF_METRIC_CALCULATORS.build({"type": kind, **keys})
        self.saved_as = {"type": kind.__name__, **keys}
