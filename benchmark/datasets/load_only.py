"""The base of datasets that are a load, and have no right answers."""

from __future__ import annotations

from typing import Any

from ..core.errors import ConfigError
from ..core.registry import ICL_EVALUATORS
from ..openicl.icl_evaluator import BaseEvaluator
from .base import Benchmark


class LoadOnly(Benchmark):
    """A load test adds those of the keys `count`, `model_path` and `random_seed` that `read` takes."""

    unscorable = "It has no right answers: it is for --mode perf."


class Generated(LoadOnly):
    """A load test builds it anew for each load."""


@ICL_EVALUATORS.register_module(["ShareGPTEvaluator", "MooncakeTraceEvaluator"])
class ShareGPTEvaluator(BaseEvaluator):
    """AISBench's configs of these datasets name an evaluator, which a load test never calls."""

    def score(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        raise ConfigError("ShareGPTEvaluator scores nothing: it is for --mode perf. Name another evaluator.")


MooncakeTraceEvaluator = ShareGPTEvaluator
