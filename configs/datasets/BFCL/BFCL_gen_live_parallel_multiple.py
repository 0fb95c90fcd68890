"""BFCL v3: the category live_parallel_multiple."""

from mmengine.config import read_base

with read_base():
    from ._bfcl import version_3

bfcl_datasets = version_3("live_parallel_multiple")
