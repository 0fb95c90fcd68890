"""MMMU-Pro's screenshots by the authors' step-by-step prompt and their rule, without their guess."""

from mmengine.config import read_base

with read_base():
    from ._mmmu_pro import VISION_COT, mmmu_pro_entry

mmmu_pro_datasets = [mmmu_pro_entry(VISION_COT, vision=True, official=True)]
