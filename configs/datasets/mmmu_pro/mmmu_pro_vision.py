"""MMMU-Pro as screenshots and photographs, in which the question and its options are part of the image.

Prompt: the authors' instruction to write the question out and think step by step
Metric: accuracy, also by subject
"""

from mmengine.config import read_base

with read_base():
    from ._mmmu_pro import VISION_COT, mmmu_pro_entry

mmmu_pro_datasets = [mmmu_pro_entry(VISION_COT, vision=True)]
