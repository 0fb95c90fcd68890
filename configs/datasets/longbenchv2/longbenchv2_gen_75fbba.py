"""The same as longbenchv2_gen."""

from mmengine.config import read_base

with read_base():
    from .longbenchv2_gen import LongBenchv2_datasets
