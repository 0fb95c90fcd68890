"""The same as longbench_repobench_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_repobench_gen import LongBench_repobench_datasets
