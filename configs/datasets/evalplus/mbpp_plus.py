"""MBPP+: 378 tasks of MBPP, with EvalPlus's many more tests.

Prompt: EvalPlus's, for chat models
Metric: pass@1; pass@k with --repeats
Rule: in the sandbox, the function agrees with the canonical solution on every base and plus input, each within 1 s of CPU time or four times that solution's
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import mbpp_postprocess
from ais_bench.benchmark.datasets.evalplus import MBPPPlusDataset

with read_base():
    from ._evalplus import evalplus_entry

mbpp_plus_datasets = [evalplus_entry("mbpp_plus", MBPPPlusDataset, mbpp_postprocess)]
