"""MMMU, the 900 validation questions, with each image at its place in the text.

Prompt: zero-shot, step by step, with the answer on the last line
Metric: accuracy, also by subject
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MMMUDataset, MMMUEvaluator

with read_base():
    from .._choices import ASK_FOR_A_LETTER
    from .._images import showing_images

mmmu_datasets = [
    dict(
        abbr="mmmu",
        type=MMMUDataset,
        path="ais_bench/datasets/mmmu",
        mult_choice_prompt="{question}\n{choices}\n\nThink step by step. " + ASK_FOR_A_LETTER,
        open_prompt='{question}\n\nThink step by step. Reply with a last line of the form "Answer: X".',
        option_form="{letter}. {option}",
        reader_cfg=dict(input_columns=["question", "options", "images"], output_column="answer"),
        infer_cfg=showing_images("{content}"),
        eval_cfg=dict(evaluator=dict(type=MMMUEvaluator), group_by="subject"),
    )
]
