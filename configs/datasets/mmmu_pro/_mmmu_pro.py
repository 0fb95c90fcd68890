"""What the MMMU-Pro configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import (
    MMMUProEvaluator,
    MMMUProOptions10Dataset,
    MMMUProVisionDataset,
    mmmu_pro_official_postprocess,
)

with read_base():
    from .._images import showing_images

# The authors' instructions: MMMU-Benchmark/MMMU@bb0b95a94599, mmmu-pro/prompts.yaml.
LAST_LINE = "The last line of your response should be of the following format: 'Answer: $LETTER' (without quotes) where LETTER is one of options."
DIRECT = "Answer with the option letter from the given choices directly."
STANDARD_COT = f"Answer the preceding multiple choice question. {LAST_LINE} Think step by step before answering."
VISION_COT = f"Write out the multiple-choice question in the image and then solve it. {LAST_LINE} Think step by step before answering."


def mmmu_pro_entry(instruction: str, vision: bool = False, official: bool = False) -> dict:
    """The authors put the images after the text, and read a reply by their own rule."""
    entry = dict(
        abbr="mmmu_pro_vision" if vision else "mmmu_pro",
        type=MMMUProVisionDataset if vision else MMMUProOptions10Dataset,
        path="ais_bench/datasets/mmmu_pro",
        instruction=instruction,
        reader_cfg=dict(input_columns=["id", "options"], output_column="answer"),
        infer_cfg=showing_images("{content}", "after" if official else "marks"),
        eval_cfg=dict(evaluator=dict(type=MMMUProEvaluator), group_by="subject"),
    )
    if official:
        entry["eval_cfg"]["pred_postprocessor"] = dict(type=mmmu_pro_official_postprocess)
    if official and not vision:
        entry["plain_marks"] = True
    return entry
