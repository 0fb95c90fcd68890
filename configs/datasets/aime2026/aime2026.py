"""AIME 2026: 30 competition problems with integer answers. Zero-shot with reasoning and a boxed answer.

Prompt: the problem, then DeepSeek-R1's directive to reason step by step and box the answer
Metric: accuracy
Rule: our maths extractor; the answer is equivalent to the gold
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import Aime2026Dataset

with read_base():
    from ..math._math import REASON, boxed_entry, chat

aime2026_datasets = [
    boxed_entry(
        chat("{problem}" + REASON),
        "problem",
        "answer",
        abbr="aime2026",
        type=Aime2026Dataset,
        path="ais_bench/datasets/aime2026",
    )
]
