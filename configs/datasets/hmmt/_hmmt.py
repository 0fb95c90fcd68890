"""What the HMMT configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import HMMTDataset

with read_base():
    from ..math._math import REASON, boxed_entry, chat


def hmmt_entry(name: str) -> dict:
    return boxed_entry(
        chat("{problem}" + REASON),
        "problem",
        "answer",
        abbr=name,
        type=HMMTDataset,
        path="ais_bench/datasets/hmmt",
        name=name,
    )
