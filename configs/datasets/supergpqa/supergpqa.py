"""SuperGPQA: 26,529 graduate-level questions with up to ten options.

Prompt: the authors' zero-shot prompt
Metric: accuracy over all questions, and for each discipline
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import SuperGPQADataset

with read_base():
    from .._choices import by_letter, one_turn

# config/prompt/zero-shot.yaml of SuperGPQA/SuperGPQA.
PROMPT = "Answer the following multiple choice question. There is only one correct answer. The last line of your response should be in the format 'Answer: $LETTER' (without quotes), where LETTER is one of A, B, C, D, E, F, G, H, I, or J.\n\n{question}\n{options_str}\n"

supergpqa_datasets = [
    dict(
        abbr="supergpqa",
        type=SuperGPQADataset,
        path="ais_bench/datasets/supergpqa",
        reader_cfg=dict(input_columns=["question", "options_str"], output_column="answer"),
        infer_cfg=one_turn(PROMPT),
        eval_cfg=dict(by_letter("ABCDEFGHIJ"), group_by="discipline"),
    )
]
