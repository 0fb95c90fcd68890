"""MMMU-Pro by AISBench's prompt for thinking step by step."""

from mmengine.config import read_base

with read_base():
    from .._images import as_aisbench
    from ._mmmu_pro import mmmu_pro_entry

mmmu_pro_datasets = [dict(mmmu_pro_entry(""), is_cot=True, infer_cfg=as_aisbench())]
