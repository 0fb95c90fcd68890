"""OCRBench: 1,000 questions on text in images.

Prompt: the image, and the question as it is
Metric: accuracy, also by kind of question. The authors' score out of 1,000 is ten times that
Rule: the authors': the reply holds one of the answers
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import OCRBenchDataset, OCRBenchEvaluator

with read_base():
    from .._images import showing_images

ocrbench_datasets = [
    dict(
        abbr="ocrbench",
        type=OCRBenchDataset,
        path="ais_bench/datasets/ocrbench",
        reader_cfg=dict(input_columns=["question", "images"], output_column="answer"),
        infer_cfg=showing_images("{question}", "before"),
        eval_cfg=dict(evaluator=dict(type=OCRBenchEvaluator), group_by="question_type"),
    )
]
