"""LongBench's multifieldqa_zh, by AISBench's name for it."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

LongBench_multifieldqa_zh_datasets = [longbench_entry("multifieldqa_zh")]
