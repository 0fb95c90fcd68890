"""BFCL v3, the version that AISBench runs.

Prompt: the makers'; the model's `returns_tool_calls` chooses tool calls or text
Metric: accuracy for each category
Rule: as for bfcl
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets.bfcl import BFCL_V3_CATEGORIES

with read_base():
    from ._bfcl import version_3

bfcl_datasets = version_3(*BFCL_V3_CATEGORIES)
