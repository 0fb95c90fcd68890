"""One fact in a generated text, by length and by depth. The report draws a heat map. It needs no download.

Size: 4 samples at each of 5 depths and 8 lengths from 1k to 128k; --context-lengths gives others
Prompt: the text, then a question on the fact, fitted to each length in the model's own tokens
Metric: accuracy, also for each length, and for each length and depth
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import NeedleDataset, NeedleEvaluator

with read_base():
    from .._haystack import filled_to_length

needle_datasets = [
    dict(
        abbr="needle",
        type=NeedleDataset,
        context_lengths=[2**power for power in range(10, 18)],
        depths=[0, 25, 50, 75, 100],
        samples=4,
        reader_cfg=dict(input_columns=["context_length", "depth", "number"], output_column="answer"),
        infer_cfg=filled_to_length(),
        eval_cfg=dict(evaluator=dict(type=NeedleEvaluator), group_by="cell"),
    )
]
