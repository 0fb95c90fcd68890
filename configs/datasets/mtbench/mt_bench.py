"""MT-Bench: two-turn conversations, rated by a judge model (--judge-url).

Prompt: the questions alone, at the authors' temperature for each category; the judge gets their prompts and reference answers
Metric: score, the mean rating from 1 to 10, with turn_1 and turn_2, overall and by category
Rule: the first [[rating]] in each of the judge's two replies
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import (
    MTBenchDataset,
    MTBenchJudgeInferencer,
    MTBenchJudgeTemplate,
    MTBenchRatingEvaluator,
    mt_bench_rating,
)
from ais_bench.benchmark.openicl.icl_inferencer import MultiTurnGenInferencer
from ais_bench.benchmark.openicl.icl_prompt_template import MultiTurnPromptTemplate

with read_base():
    from .._judge import judge_model

turns = [dict(role="HUMAN", prompt="{question}"), dict(role="BOT", prompt="{answer}")]
# From FastChat's llm_judge/common.py.
temperature = dict(
    writing=0.7, roleplay=0.7, extraction=0, math=0, coding=0, reasoning=0, stem=0.1, humanities=0.1, default=0.7
)

mtbench_datasets = [
    dict(
        abbr="mtbench",
        type=MTBenchDataset,
        path="ais_bench/datasets/mtbench",
        reader_cfg=dict(input_columns=["question"], output_column="answer"),
        infer_cfg=dict(
            prompt_template=dict(type=MultiTurnPromptTemplate, template=dict(round=turns)),
            inferencer=dict(type=MultiTurnGenInferencer, infer_mode="every"),
            sampling=dict(temperature=temperature),
        ),
        judge_infer_cfg=dict(
            judge_model=judge_model(),
            prompt_template=dict(type=MTBenchJudgeTemplate),
            inferencer=dict(type=MTBenchJudgeInferencer),
        ),
        eval_cfg=dict(
            evaluator=dict(type=MTBenchRatingEvaluator),
            pred_postprocessor=dict(type=mt_bench_rating),
            group_by="category",
        ),
    )
]
