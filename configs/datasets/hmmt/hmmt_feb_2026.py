"""HMMT February 2026: 33 competition problems, whose answers are often not integers.

Prompt: the problem, then DeepSeek-R1's directive to reason step by step and box the answer
Metric: accuracy
Rule: our maths extractor; the answer is equivalent to the gold
"""

from mmengine.config import read_base

with read_base():
    from ._hmmt import hmmt_entry

hmmt_datasets = [hmmt_entry("hmmt_feb_2026")]
