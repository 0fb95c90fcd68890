"""The same as longbench_trec_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_trec_gen import LongBench_trec_datasets
