"""The same as longbench_qasper_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_qasper_gen import LongBench_qasper_datasets
