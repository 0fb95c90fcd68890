"""What the gpt-oss recipes share. The prompts and settings are those of gpt_oss/evals/ in openai/gpt-oss."""

from mmengine.config import read_base

with read_base():
    from ..datasets._choices import one_turn
    from ..datasets.aime2025.aime2025 import aime2025_datasets
    from ..datasets.gpqa.gpqa import gpqa_datasets
    from ..datasets.math._math import REASON
    from ._served import UNSTATED, scores

GPQA = "{question}\n\n(A) {A}\n(B) {B}\n(C) {C}\n(D) {D}\n\nExpress your final answer as the corresponding option 'A', 'B', 'C', or 'D'."

datasets = [
    dict(gpqa_datasets[0], infer_cfg=one_turn(GPQA), n=8),
    dict(aime2025_datasets[0], infer_cfg=one_turn("\n{question}" + REASON + "\n"), n=8),
]

# Without tools. The card does not say whether its HLE is the text-only part, but the models read no images.
_COLUMNS = ("GPQA_diamond", "aime2025", "aime2024", "hle_text_only-judge")
_TABLE = {
    "gpt-oss-120b": dict(low=(67.1, 50.4, 56.3, 5.2), medium=(73.1, 80.0, 80.4, 8.6), high=(80.1, 92.5, 95.8, 14.9)),
    "gpt-oss-20b": dict(low=(56.8, 37.1, 42.1, 4.2), medium=(66.0, 72.1, 80.0, 7.0), high=(71.5, 91.7, 92.1, 10.9)),
}


def gpt_oss_recipe(effort: str) -> dict:
    return dict(
        source="third parties' copies of table 3 of the gpt-oss model card, arXiv 2508.10925",
        published={model: scores(_COLUMNS, rows[effort]) for model, rows in _TABLE.items()},
        settings=dict(max_out_len=131072, temperature=1.0, top_p=1.0, reasoning_effort=effort),
        unstated=[
            "whether its figures come from the published harness, whose settings these are",
            "HLE's judge",
            *UNSTATED,
        ],
    )
