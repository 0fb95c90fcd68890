"""Applies --context-lengths and --max-prompt-tokens to a config's datasets."""

from __future__ import annotations

from typing import Any

from ..core.errors import ConfigError
from ..core.registry import ICL_INFERENCERS
from .options import Options

_CUTTER = "MiddleCutInferencer"


def apply_lengths(datasets: list[dict[str, Any]], options: Options) -> None:
    takers = [dataset for dataset in datasets if "context_lengths" in dataset]
    if options.context_lengths and not takers:
        raise ConfigError("--context-lengths is for ruler, needle and mrcr. To cut prompts, give --max-prompt-tokens.")
    for dataset in takers if options.context_lengths else ():
        dataset["context_lengths"] = options.context_lengths
    for dataset in datasets if options.max_prompt_tokens else ():
        infer_cfg = dataset.get("infer_cfg") or {}
        kind, keys = ICL_INFERENCERS.split(infer_cfg.get("inferencer") or "GenInferencer")
        if kind.__name__ not in ("GenInferencer", _CUTTER):
            raise ConfigError(f"--max-prompt-tokens cannot cut the prompts of `{dataset.get('abbr')}`. Leave it out.")
        inferencer = {**keys, "type": _CUTTER, "max_prompt_tokens": options.max_prompt_tokens}
        dataset["infer_cfg"] = {**infer_cfg, "inferencer": inferencer}
