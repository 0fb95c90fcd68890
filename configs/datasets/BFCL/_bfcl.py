"""What BFCL's configs share."""

from ais_bench.benchmark.datasets.bfcl import (
    BFCL_CATEGORIES,
    BFCLDataset,
    BFCLEvaluator,
    BFCLInferencer,
    BFCLV3FunctionCallInferencer,
    BFCLV4Dataset,
)
from ais_bench.benchmark.openicl.icl_prompt_template import PromptTemplate


def _entry(infer_cfg, **keys):
    return dict(
        **keys,
        reader_cfg=dict(input_columns=["id", "question"], output_column="ground_truth"),
        infer_cfg=dict(prompt_template=dict(type=PromptTemplate, template="{question}"), **infer_cfg),
        eval_cfg=dict(evaluator=dict(type=BFCLEvaluator)),
    )


def version_4(name, prompting):
    source = dict(type=BFCLV4Dataset, path="ais_bench/datasets/bfcl")
    infer_cfg = dict(inferencer=dict(type=BFCLInferencer, prompting=prompting), sampling=dict(temperature=0.001))
    return [_entry(infer_cfg, abbr=f"{name}_{category}", category=category, **source) for category in BFCL_CATEGORIES]


def version_3(*categories):
    source = dict(type=BFCLDataset, path="ais_bench/datasets/bfcl_v3")
    return [
        _entry(
            dict(inferencer=dict(type=BFCLV3FunctionCallInferencer)),
            abbr=f"BFCL-v3-{category}",
            category=category,
            **source,
        )
        for category in categories
    ]
