"""RULER's 13 tasks, generated at each length in the model's own tokens. Replies have the model's own limit.

Size: 500 samples of each task at each of 6 lengths from 4k to 128k; --context-lengths and --subsets choose
Prompt: the authors', ending with the start of the answer
Metric: the share of the answers that a reply holds, by length and by task; the effective length, which is the longest that scores above 85.6
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import RulerDataset, RulerEvaluator

with read_base():
    from .._haystack import filled_to_length

ruler_datasets = [
    dict(
        abbr="ruler",
        type=RulerDataset,
        path="ais_bench/datasets/ruler",
        context_lengths=[2**power for power in range(12, 18)],
        subsets=None,
        samples=500,
        reader_cfg=dict(input_columns=["task", "context_length", "number"], output_column="answer"),
        infer_cfg=filled_to_length(),
        eval_cfg=dict(evaluator=dict(type=RulerEvaluator), group_by="context_length"),
    )
]
