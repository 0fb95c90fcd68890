"""Your trace in Mooncake's format, for --mode perf --use-timestamp. Name it with --cfg-options datasets.path=FILE.

Source: your file; the format is that of Qin et al. 2024, arXiv 2407.00079
Size: a request for each line
Prompt: random words, the same wherever two lines share a hash id
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MooncakeTraceDataset

with read_base():
    from .._shots import generation

mooncake_trace_datasets = [
    dict(
        abbr="mooncake-trace",
        type=MooncakeTraceDataset,
        path="mooncake_trace.jsonl",
        reader_cfg=dict(input_columns=["prompt", "timestamp", "max_out_len"], output_column="answer"),
        infer_cfg=generation("{prompt}"),
    )
]
