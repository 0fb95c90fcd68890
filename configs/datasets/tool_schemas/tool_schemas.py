"""Whether a server's tool calls fit their JSON Schemas: the cases of Moonshot's verifier and of OpenAI's for gpt-oss.

Prompt: the vendors' own
Metric: accuracy
Rule: the tool is called, with arguments that are valid for its schema
"""

from ais_bench.benchmark.datasets.tool_schemas import ToolSchemasDataset, ToolSchemasEvaluator, ToolSchemasInferencer
from ais_bench.benchmark.openicl.icl_prompt_template import PromptTemplate

tool_schemas_datasets = [
    dict(
        abbr=f"tool_schemas_{vendor}",
        type=ToolSchemasDataset,
        name=name,
        path=f"ais_bench/datasets/{name}",
        reader_cfg=dict(input_columns=["question", "tools"], output_column=None),
        infer_cfg=dict(
            prompt_template=dict(type=PromptTemplate, template="{question}"),
            inferencer=dict(type=ToolSchemasInferencer),
        ),
        eval_cfg=dict(evaluator=dict(type=ToolSchemasEvaluator)),
    )
    for vendor, name in (("kimi", "kimi_vendor_verifier"), ("gpt_oss", "gpt_oss_compatibility"))
]
