"""What the Qwen3 recipes share. All of it is from the Qwen3 Technical Report, section 4.6 and tables 11 to 20."""

from mmengine.config import read_base

with read_base():
    from ..datasets.aime2024.aime2024 import aime2024_datasets
    from ..datasets.aime2025.aime2025 import aime2025_datasets
    from ..datasets.gpqa.gpqa import gpqa_datasets
    from ..datasets.ifeval.ifeval import ifeval_datasets
    from ..datasets.math.math500 import math_datasets
    from ..datasets.mmlu_redux.mmlu_redux import mmlu_redux_datasets
    from ._served import UNSTATED, scores

# Each benchmark, its samples a question, and its output limit.
_RUNS = (
    (mmlu_redux_datasets, 1, 32768),
    (gpqa_datasets, 10, 32768),
    (ifeval_datasets, 1, 32768),
    (math_datasets, 1, 32768),
    (aime2024_datasets, 64, 38912),
    (aime2025_datasets, 64, 38912),
)
datasets = []
for (_entry,), _samples, _limit in _RUNS:
    _entry["infer_cfg"]["inferencer"]["max_out_len"] = _limit
    datasets.append(dict(_entry, n=_samples))


def qwen3_recipe(settings: dict, table: dict) -> dict:
    """A row of `table` has the figures in the order of `_RUNS`. IFEval's is the strict accuracy by prompt."""
    abbrs = tuple(entry["abbr"] for entry in datasets)
    return dict(
        source="the Qwen3 Technical Report (in github.com/QwenLM/Qwen3), tables 11 to 20",
        published={f"Qwen3-{size}": scores(abbrs, figures) for size, figures in table.items()},
        samples={entry["abbr"]: entry["n"] for entry in datasets},
        settings=settings,
        unstated=["the prompts and answer rules", "which questions of MMLU-Redux it scores", *UNSTATED],
    )
