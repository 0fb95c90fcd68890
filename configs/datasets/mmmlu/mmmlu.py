"""MMMLU: MMLU in 14 languages, 14,042 questions each. --subsets de_de ja_jp picks languages.

Prompt: that of simple-evals, in English around the translated question, zero-shot with reasoning
Metric: accuracy in each language; `mmmlu` is their mean
Rule: the option that the reply settles on, by our choice extractor, which here knows "Answer:" in these languages
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import MMMLU_LANGUAGES, MMMLUDataset, mmmlu_postprocess

with read_base():
    from .._choices import by_letter, one_turn
    from ..gpqa.gpqa_gen_0_shot_cot_chat_prompt import align_prompt

mmmlu_datasets = [
    dict(
        abbr=f"mmmlu_{language.lower()}",
        type=MMMLUDataset,
        path="ais_bench/datasets/mmmlu",
        lang=language,
        reader_cfg=dict(input_columns=["question", *"ABCD"], output_column="answer"),
        infer_cfg=one_turn(align_prompt),
        eval_cfg=dict(by_letter("ABCD"), pred_postprocessor=dict(type=mmmlu_postprocess)),
    )
    for language in MMMLU_LANGUAGES
]
