"""What the configs of generated long prompts share."""

from mmengine.config import read_base

from ais_bench.benchmark.openicl.icl_inferencer.icl_haystack_inferencer import HaystackInferencer

with read_base():
    from ._choices import one_turn


def filled_to_length() -> dict:
    """An `infer_cfg`."""
    return dict(one_turn("{input}"), inferencer=dict(type=HaystackInferencer))
