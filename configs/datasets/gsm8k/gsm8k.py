"""GSM8K: 1,319 grade-school word problems. Zero-shot with reasoning, with our extractor.

Prompt: ours, zero-shot with reasoning
Metric: accuracy
Rule: the number that the reply settles on, by our number extractor, equals the gold
"""

from mmengine.config import read_base

with read_base():
    from .gsm8k_gen_0_shot_cot_chat_prompt import gsm8k_datasets
