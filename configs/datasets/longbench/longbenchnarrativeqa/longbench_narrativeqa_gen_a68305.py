"""The same as longbench_narrativeqa_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_narrativeqa_gen import LongBench_narrativeqa_datasets
