"""What the recipes of models behind vLLM or SGLang share."""

from mmengine.config import read_base

with read_base():
    from ..models.vllm_api.vllm_api_stream_chat import models as streaming

UNSTATED = ["the order of GPQA's options", "the serving engine and the weights' precision"]


def served(settings: dict, thinks: bool) -> list:
    """The `models` that send a recipe's `settings`. With no `max_out_len` among them, each dataset has its own."""
    sampling = dict(settings)
    limit = sampling.pop("max_out_len", None)
    return [dict(streaming[0], max_out_len=limit, generation_kwargs=sampling, thinks_first=thinks)]


def scores(datasets: tuple, figures: tuple) -> dict:
    """One model's row of `published`."""
    return {dataset: {"accuracy": figure} for dataset, figure in zip(datasets, figures, strict=True)}
