"""BFCL v3: the category multi_turn_miss_param."""

from mmengine.config import read_base

with read_base():
    from ._bfcl import version_3

bfcl_datasets = version_3("multi_turn_miss_param")
