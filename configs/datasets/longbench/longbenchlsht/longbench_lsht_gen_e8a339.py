"""The same as longbench_lsht_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_lsht_gen import LongBench_lsht_datasets
