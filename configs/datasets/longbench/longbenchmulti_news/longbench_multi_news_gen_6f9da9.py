"""The same as longbench_multi_news_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_multi_news_gen import LongBench_multi_news_datasets
