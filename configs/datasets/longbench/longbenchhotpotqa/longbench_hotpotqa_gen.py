"""LongBench's hotpotqa, by AISBench's name for it."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

LongBench_hotpotqa_datasets = [longbench_entry("hotpotqa")]
