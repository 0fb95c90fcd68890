"""IFBench: 300 prompts with 58 new kinds of instruction that a program can check.

Prompt: each prompt as it stands
Metric: accuracy by prompt and by instruction, loose and strict; reports quote the first, loose by prompt
Rule: the authors' checks as of May 2026, with their libraries: NLTK, emoji and syllapy
Needs: the `text` extra, and NLTK's data, which is downloaded from GitHub unless NLTK_DATA names a copy
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import IFBenchDataset, IFBenchEvaluator

with read_base():
    from .._choices import one_turn

ifbench_datasets = [
    dict(
        abbr="ifbench",
        type=IFBenchDataset,
        path="ais_bench/datasets/ifbench",
        reader_cfg=dict(input_columns=["prompt"], output_column="reference"),
        infer_cfg=one_turn("{prompt}"),
        eval_cfg=dict(evaluator=dict(type=IFBenchEvaluator)),
    )
]
