"""Made-up prompts for --mode perf: 1,000 of 512 tokens, with replies of up to 128. It needs no tokenizer.

Source: generated, afresh for each load
Size: 1,000 prompts; --num-prompts, --input-len, --output-len and --prefix-len change it
Prompt: random words of one token each
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import SyntheticDataset

with read_base():
    from .._shots import generation

synthetic_config = dict(
    Type="string",  # or "tokenid", which needs the model's `path`
    RequestCount=1000,
    StringConfig=dict(  # the methods are uniform, gaussian (Mean, Var) and zipf (Alpha)
        Input=dict(Method="uniform", Params=dict(MinValue=512, MaxValue=512)),
        Output=dict(Method="uniform", Params=dict(MinValue=128, MaxValue=128)),
    ),
    TokenIdConfig=dict(RequestSize=512, PrefixLen=0),
)
synthetic_datasets = [
    dict(
        abbr="synthetic",
        type=SyntheticDataset,
        config=synthetic_config,
        reader_cfg=dict(input_columns=["question", "max_out_len"], output_column="answer"),
        infer_cfg=generation("{question}"),
    )
]
