"""24 easy multiple-choice questions that ship with the package (model-written, model-labelled).

Prompt: zero-shot, with the options in words
Metric: accuracy
"""

from ais_bench.benchmark.datasets import DemoDataset, OptionSimAccEvaluator
from ais_bench.benchmark.openicl.icl_inferencer import GenInferencer
from ais_bench.benchmark.openicl.icl_prompt_template import PromptTemplate
from ais_bench.benchmark.openicl.icl_retriever import ZeroRetriever

# Small models know far more than they can map to a letter, so the options are given and answered in words.
prompt = "{question} The answer is one of these: {A}, {B}, {C}, {D}. Answer in one short sentence."

demo_datasets = [
    dict(
        abbr="demo",
        type=DemoDataset,
        reader_cfg=dict(input_columns=["question", "A", "B", "C", "D"], output_column="answer"),
        infer_cfg=dict(
            prompt_template=dict(type=PromptTemplate, template=dict(round=[dict(role="HUMAN", prompt=prompt)])),
            retriever=dict(type=ZeroRetriever),
            inferencer=dict(type=GenInferencer),
        ),
        eval_cfg=dict(evaluator=dict(type=OptionSimAccEvaluator), group_by="subject"),
    )
]
