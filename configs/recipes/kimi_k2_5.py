"""Kimi K2.5, thinking: GPQA (8 samples a question), AIME 2025 and HMMT February 2025 (32)."""

from mmengine.config import read_base

with read_base():
    from ..datasets.aime2025.aime2025 import aime2025_datasets
    from ..datasets.gpqa.gpqa import gpqa_datasets
    from ..datasets.hmmt.hmmt_feb_2025 import hmmt_datasets
    from ._served import UNSTATED, scores, served

datasets = [dict(gpqa_datasets[0], n=8), dict(aime2025_datasets[0], n=32), dict(hmmt_datasets[0], n=32)]

_COLUMNS = (
    "GPQA_diamond",
    "aime2025",
    "hmmt_feb_2025",
    "mmlu_pro-weighted",
    "hle_text_only-judge",
    "imo_answerbench-judge",
)
recipe = dict(
    source="the README of github.com/MoonshotAI/Kimi-K2.5",
    published={"Kimi-K2.5": scores(_COLUMNS, (87.6, 96.1, 95.4, 87.1, 31.5, 81.8))},
    samples={entry["abbr"]: entry["n"] for entry in datasets},
    # The README's limit is "96k", which is 98,304 in the makers' Kimi-Vendor-Verifier.
    settings=dict(max_out_len=98304, temperature=1.0, top_p=0.95, chat_template_kwargs=dict(thinking=True)),
    unstated=["the prompts, answer rules and judges", "the limit for MMLU-Pro and IMO-AnswerBench", *UNSTATED],
)
models = served(recipe["settings"], thinks=True)
