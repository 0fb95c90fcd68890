"""LongBench v2. No prompt is cut unless you give --max-prompt-tokens: one beyond the context is `rejected`.

Prompt: the authors' zero-shot prompt
Metric: accuracy, also by difficulty and by length
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import LongBenchv2Dataset, LongBenchv2Evaluator

with read_base():
    from .._choices import by_letter, one_turn

# THUDM/LongBench@2e00731f8d0b, prompts/0shot.txt
PROMPT = """Please read the following text and answer the question below.

<text>
{context}
</text>

What is the correct answer to this question: {question}
Choices:
(A) {choice_A}
(B) {choice_B}
(C) {choice_C}
(D) {choice_D}

Format your response as follows: "The correct answer is (insert answer here)"."""

longbench_v2_datasets = [
    dict(
        abbr="longbench_v2",
        type=LongBenchv2Dataset,
        path="ais_bench/datasets/LongBench-v2/data.json",
        reader_cfg=dict(
            input_columns=["context", "question", "choice_A", "choice_B", "choice_C", "choice_D"],
            output_column="answer",
        ),
        infer_cfg=one_turn(PROMPT),
        eval_cfg=dict(by_letter("ABCD"), evaluator=dict(type=LongBenchv2Evaluator), group_by="length"),
    )
]
