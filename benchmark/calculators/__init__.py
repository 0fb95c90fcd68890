"""Statistics: intervals, repeats, paired tests and the sums that feed them."""

from ..core.reexport import reexport

__getattr__ = reexport(
    dict.fromkeys(("DefaultPerfMetricCalculator", "StablePerfMetricCalculator"), "perf.compute.serving")
)
