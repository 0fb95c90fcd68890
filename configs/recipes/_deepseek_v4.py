"""What the DeepSeek-V4-Flash recipes share. The figures are of the April 2026 weights, not of later releases."""

from mmengine.config import read_base

with read_base():
    from ..datasets.gpqa.gpqa import gpqa_datasets
    from ..datasets.hmmt.hmmt_feb_2026 import hmmt_datasets
    from ._served import UNSTATED, scores

datasets = [dict(gpqa_datasets[0], n=4), dict(hmmt_datasets[0], n=16)]

_COLUMNS = (
    "GPQA_diamond",
    "hmmt_feb_2026",
    "mmlu_pro-weighted",
    "hle_text_only-judge",
    "imo_answerbench-judge",
    "chinese_simpleqa-judge",
)
# Each mode's switch for vLLM and SGLang, its context in tokens, and its figures.
_MODES = {
    "non_think": (dict(thinking=False), 8192, (71.2, 40.8, 83.0, 8.1, 41.9, 71.5)),
    "high": (dict(thinking=True, reasoning_effort="high"), 131072, (87.4, 91.9, 86.4, 29.4, 85.1, 73.2)),
    "max": (dict(thinking=True, reasoning_effort="max"), 393216, (88.1, 94.8, 86.2, 34.8, 88.4, 78.9)),
}


def v4_flash_recipe(mode: str) -> dict:
    switch, context, figures = _MODES[mode]
    return dict(
        source="third parties' copies of the DeepSeek-V4 report (table 7) and model card",
        published={"DeepSeek-V4-Flash": scores(_COLUMNS, figures)},
        settings=dict(max_out_len=context, temperature=1.0, top_p=1.0, chat_template_kwargs=switch),
        unstated=[
            "an output limit, for which its context size stands here",
            "the samples a question",
            "the prompts, but for maths",
            "the judges, and whether HLE is the text-only part",
            *UNSTATED,
        ],
    )
