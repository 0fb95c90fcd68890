"""MMLU-Pro by the authors' five-shot prompt and their two answer patterns, without their guesses where those fail."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import mmlu_pro_official_postprocess

with read_base():
    from .mmlu_pro_gen_5_shot_str import mmlu_pro_datasets

for entry in mmlu_pro_datasets:
    entry["eval_cfg"]["pred_postprocessor"] = dict(type=mmlu_pro_official_postprocess)
    entry["infer_cfg"]["sampling"] = dict(temperature=0)
    # Their published runs were not stopped at the next question, and the pattern sometimes matches only there.
    entry["infer_cfg"]["inferencer"]["stopping_criteria"] = []
