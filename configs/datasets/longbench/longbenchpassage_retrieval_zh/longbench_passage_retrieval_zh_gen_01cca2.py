"""The same as longbench_passage_retrieval_zh_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_passage_retrieval_zh_gen import LongBench_passage_retrieval_zh_datasets
