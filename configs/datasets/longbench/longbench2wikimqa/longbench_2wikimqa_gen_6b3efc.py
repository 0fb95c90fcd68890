"""The same as longbench_2wikimqa_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_2wikimqa_gen import LongBench_2wikimqa_datasets
