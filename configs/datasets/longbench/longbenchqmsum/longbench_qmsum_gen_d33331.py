"""The same as longbench_qmsum_gen."""

from mmengine.config import read_base

with read_base():
    from .longbench_qmsum_gen import LongBench_qmsum_datasets
