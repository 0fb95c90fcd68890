"""LongBench with the authors' output limits and greedy decoding. Prompts lose their middle beyond 31,500 tokens.

That is their limit for a model of 32k; --max-prompt-tokens gives yours. They send six tasks with no chat template.
"""

from mmengine.config import read_base

from ais_bench.benchmark.openicl.icl_inferencer.icl_cutting_inferencer import MiddleCutInferencer

with read_base():
    from ._longbench import TASKS
    from .longbench import longbench_datasets

for entry in longbench_datasets:
    entry["infer_cfg"]["inferencer"] = dict(
        type=MiddleCutInferencer,
        max_prompt_tokens=31_500,
        max_out_len=TASKS[entry["name"]][1],
    )
    entry["infer_cfg"]["sampling"] = dict(temperature=0)
