"""MMMU-Pro with up to ten options, and each image at its place in the text.

Prompt: the authors' instruction to think step by step
Metric: accuracy, also by subject
"""

from mmengine.config import read_base

with read_base():
    from ._mmmu_pro import STANDARD_COT, mmmu_pro_entry

mmmu_pro_datasets = [mmmu_pro_entry(STANDARD_COT)]
