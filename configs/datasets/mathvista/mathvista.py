"""MathVista, the 1,000 testmini problems, graded by rule. `mathvista_official` has a judge extract the answers.

Prompt: the authors' query, with its hint on the form of the answer
Metric: accuracy, also by task
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MathVistaDataset, MathVistaEvaluator

with read_base():
    from .._images import showing_images

mathvista_datasets = [
    dict(
        abbr="mathvista",
        type=MathVistaDataset,
        path="ais_bench/datasets/mathvista",
        reader_cfg=dict(input_columns=["query", "images"], output_column="answer"),
        infer_cfg=showing_images("{query}", "before"),
        eval_cfg=dict(evaluator=dict(type=MathVistaEvaluator), group_by="task"),
    )
]
