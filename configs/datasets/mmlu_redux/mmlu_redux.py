"""MMLU-Redux 2.0: the 5,330 of 5,700 MMLU questions in which its annotators found no error.

Prompt: that of simple-evals, zero-shot with reasoning. The benchmark has no protocol of its own
Metric: accuracy over all questions, and for each subject
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MMLUReduxDataset

with read_base():
    from .._choices import by_letter, one_turn
    from ..gpqa.gpqa_gen_0_shot_cot_chat_prompt import align_prompt

mmlu_redux_datasets = [
    dict(
        abbr="mmlu_redux",
        type=MMLUReduxDataset,
        path="ais_bench/datasets/mmlu_redux",
        reader_cfg=dict(input_columns=["question", *"ABCD"], output_column="answer"),
        infer_cfg=one_turn(align_prompt),
        eval_cfg=dict(by_letter("ABCD"), group_by="subject"),
    )
]
