"""MMMU-Pro by AISBench's prompt for a direct answer."""

from mmengine.config import read_base

with read_base():
    from .._images import as_aisbench
    from ._mmmu_pro import mmmu_pro_entry

mmmu_pro_datasets = [dict(mmmu_pro_entry(""), is_cot=False, infer_cfg=as_aisbench())]
