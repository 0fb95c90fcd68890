"""BFCL v3: chosen rows. Copy this file, and list their ids by category."""

from mmengine.config import read_base

with read_base():
    from ._bfcl import version_3

test_ids_to_generate = {"simple": ["simple_0", "simple_1"]}

bfcl_datasets = [
    entry | dict(test_ids=test_ids_to_generate[entry["category"]])
    for entry in version_3(*(category for category, ids in test_ids_to_generate.items() if ids))
]
