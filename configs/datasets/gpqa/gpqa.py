"""GPQA-diamond: 198 graduate-level science questions. The simple-evals prompt, with our extractor.

Prompt: that of simple-evals, zero-shot with reasoning, with the options in AISBench's order
Metric: accuracy
Rule: the option that the reply settles on, by our choice extractor; gpqa_simple_evals has the published pattern
"""

from mmengine.config import read_base

from ais_bench.benchmark.utils.postprocess.text_postprocessors import first_option_postprocess

with read_base():
    from .gpqa_gen_0_shot_cot_chat_prompt import gpqa_datasets

gpqa_datasets[0]["eval_cfg"]["pred_postprocessor"] = dict(type=first_option_postprocess, options="ABCD")
