"""LiveCodeBench as its authors run it: with their system message, and their rule for finding the code."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import livecodebench_official_postprocess

with read_base():
    from ._livecodebench import livecodebench_entry

LCB_datasets = [livecodebench_entry("release_v6", system=True)]
LCB_datasets[0]["infer_cfg"]["sampling"] = dict(temperature=0.2, top_p=0.95)  # of lcb_runner/runner/parser.py
LCB_datasets[0]["eval_cfg"]["pred_postprocessor"] = dict(type=livecodebench_official_postprocess)
