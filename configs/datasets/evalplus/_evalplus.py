"""What the HumanEval+ and MBPP+ configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets.evalplus import EvalPlusEvaluator

with read_base():
    from .._choices import one_turn

# The instruction for chat models in evalplus/evalplus, evalplus/codegen.py.
QUESTION = "Please provide a self-contained Python script that solves the following problem in a markdown code block:\n```python\n{code}\n```"


def evalplus_entry(abbr: str, loader: type, extractor) -> dict:
    return dict(
        abbr=abbr,
        type=loader,
        path="ais_bench/datasets/evalplus",
        reader_cfg=dict(input_columns=["code"], output_column="task_id"),
        infer_cfg=one_turn(QUESTION),
        eval_cfg=dict(evaluator=dict(type=EvalPlusEvaluator), pred_postprocessor=dict(type=extractor)),
    )
