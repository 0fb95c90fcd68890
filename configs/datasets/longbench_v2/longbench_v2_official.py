"""LongBench v2 by the authors' pattern, temperature and output limit. Prompts lose their middle beyond 120,000 tokens."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import longbench_v2_official_postprocess
from ais_bench.benchmark.openicl.icl_inferencer.icl_cutting_inferencer import MiddleCutInferencer

with read_base():
    from .longbench_v2 import longbench_v2_datasets

longbench_v2_datasets[0]["infer_cfg"]["inferencer"] = dict(
    type=MiddleCutInferencer, max_prompt_tokens=120_000, max_out_len=128
)
longbench_v2_datasets[0]["infer_cfg"]["sampling"] = dict(temperature=0.1)
longbench_v2_datasets[0]["eval_cfg"]["pred_postprocessor"] = dict(type=longbench_v2_official_postprocess)
