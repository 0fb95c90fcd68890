"""HumanEval+: the 164 tasks of HumanEval, with EvalPlus's many more tests.

Prompt: EvalPlus's, for chat models
Metric: pass@1; pass@k with --repeats
Rule: in the sandbox, the function agrees with the canonical solution on every base and plus input, each within 1 s of CPU time or four times that solution's
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import humaneval_postprocess_v2
from ais_bench.benchmark.datasets.evalplus import HumanEvalPlusDataset

with read_base():
    from ._evalplus import evalplus_entry

humaneval_plus_datasets = [evalplus_entry("humaneval_plus", HumanEvalPlusDataset, humaneval_postprocess_v2)]
