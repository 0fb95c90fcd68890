"""MMMU-Pro by the authors' step-by-step prompt and their rule, without their guess where it finds nothing."""

from mmengine.config import read_base

with read_base():
    from ._mmmu_pro import STANDARD_COT, mmmu_pro_entry

mmmu_pro_datasets = [mmmu_pro_entry(STANDARD_COT, official=True)]
