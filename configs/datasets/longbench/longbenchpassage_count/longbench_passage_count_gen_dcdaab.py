"""The same as longbench_passage_count_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_passage_count_gen import LongBench_passage_count_datasets
