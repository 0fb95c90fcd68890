"""LongBench's 2wikimqa, by AISBench's name for it."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

LongBench_2wikimqa_datasets = [longbench_entry("2wikimqa")]
