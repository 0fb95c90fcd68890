"""The same as longbench_triviaqa_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_triviaqa_gen import LongBench_triviaqa_datasets
