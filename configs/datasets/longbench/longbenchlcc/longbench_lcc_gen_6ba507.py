"""The same as longbench_lcc_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_lcc_gen import LongBench_lcc_datasets
