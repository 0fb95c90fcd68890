"""The same as longbench_gov_report_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_gov_report_gen import LongBench_gov_report_datasets
