"""MMMU-Pro by the authors' prompt for a direct answer and their rule, without their guess."""

from mmengine.config import read_base

with read_base():
    from ._mmmu_pro import DIRECT, mmmu_pro_entry

mmmu_pro_datasets = [mmmu_pro_entry(DIRECT, official=True)]
