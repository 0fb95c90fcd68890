"""MathVision, the 3,040 test problems; --split testmini has 304.

Prompt: the authors', which asks for a boxed answer
Metric: accuracy, also by subject. The right letter counts, and so does its option's value
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MathVisionDataset, MathVisionEvaluator

with read_base():
    from .._images import showing_images

# mathllm/MATH-V@a1f5cc3add20, models/Qwen-VL.py
TASK = 'Please solve the problem step by step and put your answer in one "\\boxed{{}}". If it is a multiple choice question, only one letter is allowed in the "\\boxed{{}}".'

mathvision_datasets = [
    dict(
        abbr="mathvision",
        type=MathVisionDataset,
        path="ais_bench/datasets/mathvision",
        single_answer_cot_template=TASK + "\n{question}\n{choices}\n",
        open_prompt_template=TASK + "\n{question}\n",
        option_form="({letter}) {option}",
        hide_bare_letters=True,
        reader_cfg=dict(input_columns=["question", "options", "images"], output_column="answer"),
        infer_cfg=showing_images("{content}", "before"),
        eval_cfg=dict(evaluator=dict(type=MathVisionEvaluator), group_by="subject"),
    )
]
