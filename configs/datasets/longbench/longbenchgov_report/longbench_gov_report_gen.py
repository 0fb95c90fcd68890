"""LongBench's gov_report, by AISBench's name for it."""

from mmengine.config import read_base

with read_base():
    from .._longbench import longbench_entry

LongBench_gov_report_datasets = [longbench_entry("gov_report")]
