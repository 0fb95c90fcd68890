"""The same as longbench_dureader_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_dureader_gen import LongBench_dureader_datasets
