"""The same as longbench_vcsum_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_vcsum_gen import LongBench_vcsum_datasets
