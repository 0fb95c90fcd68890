"""TriviaQA: trivia questions, closed-book.

Prompt: ours, zero-shot, with no documents
Metric: score, which is exact match, and f1
Rule: the stated answer against each accepted name, in the authors' normal form
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import TriviaQADataset, TriviaQAEvaluator, short_answer_postprocess

with read_base():
    from .._choices import one_turn

triviaqa_datasets = [
    dict(
        abbr="triviaqa",
        type=TriviaQADataset,
        path="ais_bench/datasets/triviaqa",
        reader_cfg=dict(input_columns=["question"], output_column="answer", test_split="validation"),
        infer_cfg=one_turn(
            'Question: {question}\n\nReply with a last line of the form "Answer: X", where X is the answer alone, in as few words as it takes.'
        ),
        eval_cfg=dict(evaluator=dict(type=TriviaQAEvaluator), pred_postprocessor=dict(type=short_answer_postprocess)),
    )
]
