"""ShareGPT: people's conversations, turn by turn, for --mode perf. Choose how many with --num-prompts.

Prompt: the conversation so far, with the model's own replies
Metric: those of a load test
Rule: no answers are scored
"""

from ais_bench.benchmark.datasets import ShareGPTDataset
from ais_bench.benchmark.openicl.icl_inferencer import MultiTurnGenInferencer
from ais_bench.benchmark.openicl.icl_prompt_template import MultiTurnPromptTemplate
from ais_bench.benchmark.openicl.icl_retriever import ZeroRetriever

sharegpt_datasets = [
    dict(
        abbr="sharegpt",
        type=ShareGPTDataset,
        path="ais_bench/datasets/sharegpt/ShareGPT_V3_unfiltered_cleaned_split.json",
        disable_shuffle=True,
        reader_cfg=dict(input_columns=["question", "answer"], output_column="answer"),
        infer_cfg=dict(
            prompt_template=dict(
                type=MultiTurnPromptTemplate,
                template=dict(round=[dict(role="HUMAN", prompt="{question}"), dict(role="BOT", prompt="{answer}")]),
            ),
            retriever=dict(type=ZeroRetriever),
            inferencer=dict(type=MultiTurnGenInferencer, infer_mode="every"),  # or every_with_gt, or last
        ),
    )
]
