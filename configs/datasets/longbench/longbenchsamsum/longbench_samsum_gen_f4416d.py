"""The same as longbench_samsum_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_samsum_gen import LongBench_samsum_datasets
