"""LongBench's passage_retrieval_zh, by AISBench's name for it."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

LongBench_passage_retrieval_zh_datasets = [longbench_entry("passage_retrieval_zh")]
