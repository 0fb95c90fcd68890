"""OpenAI's MRCR with 2, 4 and 8 needles. --context-lengths picks bins by their upper ends, from 8k to 1m.

Prompt: the conversation as it is
Metric: difflib's ratio, or nothing without the random prefix; also by bin. A row's bin is estimated from its characters
"""

from ais_bench.benchmark.datasets import MRCRDataset, MRCREvaluator
from ais_bench.benchmark.openicl.icl_raw_prompt_template import RawPromptTemplate

mrcr_datasets = [
    dict(
        abbr="mrcr",
        type=MRCRDataset,
        path="ais_bench/datasets/mrcr",
        context_lengths=[2**power for power in range(13, 21)],
        needles=[2, 4, 8],
        reader_cfg=dict(input_columns=["random_string_to_prepend"], output_column="answer"),
        infer_cfg=dict(prompt_template=dict(type=RawPromptTemplate, messages=[dict(expand_column="messages")])),
        eval_cfg=dict(evaluator=dict(type=MRCREvaluator), group_by="context_length"),
    )
]
