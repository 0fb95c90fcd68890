"""AA-LCR: 100 questions on sets of documents of about 100,000 tokens, graded by a judge model (--judge-url).

Prompt: the authors', with the documents in their order, never cut
Metric: accuracy, also by length
Rule: the authors' judge prompt. Their judge is Qwen3-235B-A22B-Instruct-2507; the summary names yours
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets.aa_lcr import JUDGE_PROMPT, AALCRDataset, AALCRJudgeEvaluator

with read_base():
    from .._choices import one_turn
    from .._judge import judging

aa_lcr_datasets = [
    dict(
        abbr="aa_lcr",
        type=AALCRDataset,
        path="ais_bench/datasets/aa_lcr",
        reader_cfg=dict(input_columns=["input"], output_column="answers"),
        infer_cfg=one_turn("{input}"),
        judge_infer_cfg=judging(JUDGE_PROMPT),
        eval_cfg=dict(evaluator=dict(type=AALCRJudgeEvaluator), group_by="length_band"),
    )
]
