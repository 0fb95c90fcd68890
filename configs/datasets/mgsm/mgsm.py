"""MGSM: 250 grade-school word problems in each of eleven languages. Zero-shot with reasoning.

Prompt: the problem, then our instruction in its language to work step by step and end with the number
Metric: accuracy for each language, and their mean
Rule: our number extractor, with each language's way of writing numbers; equal values
"""

from mmengine.config import read_base

with read_base():
    from .mgsm_gen_0_shot_cot_chat_prompt import mgsm_datasets
