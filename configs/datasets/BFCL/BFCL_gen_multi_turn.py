"""BFCL v3: the four multi-turn categories."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets.bfcl import BFCL_V3_CATEGORIES

with read_base():
    from ._bfcl import version_3

bfcl_datasets = version_3(*(name for name in BFCL_V3_CATEGORIES if name.startswith("multi_turn")))
