"""The same as longbench_multifieldqa_en_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_multifieldqa_en_gen import LongBench_multifieldqa_en_datasets
