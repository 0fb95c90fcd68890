"""MMMU by the authors' prompt for a direct answer and their rule, without their guess where it finds nothing."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MMMUOfficialEvaluator, mmmu_official_postprocess

with read_base():
    from .mmmu import mmmu_datasets

# MMMU-Benchmark/MMMU@bb0b95a94599, mmmu/configs/llava1.5.yaml
mmmu_datasets[0].update(
    mult_choice_prompt="{question}\n{choices}\n\nAnswer with the option's letter from the given choices directly.",
    open_prompt="{question}\nAnswer the question using a single word or phrase.",
    option_form="({letter}) {option}",
)
mmmu_datasets[0]["infer_cfg"]["sampling"] = dict(temperature=0)
mmmu_datasets[0]["eval_cfg"].update(
    evaluator=dict(type=MMMUOfficialEvaluator), pred_postprocessor=dict(type=mmmu_official_postprocess)
)
