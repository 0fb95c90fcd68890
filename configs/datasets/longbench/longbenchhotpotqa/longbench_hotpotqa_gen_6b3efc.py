"""The same as longbench_hotpotqa_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_hotpotqa_gen import LongBench_hotpotqa_datasets
