"""The same as longbench_multifieldqa_zh_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_multifieldqa_zh_gen import LongBench_multifieldqa_zh_datasets
