"""AIME 2024: 30 competition problems with integer answers. Zero-shot with reasoning and a boxed answer.

Prompt: the problem, then DeepSeek-R1's directive to reason step by step and box the answer
Metric: accuracy
Rule: our maths extractor; the answer is equivalent to the gold
"""

from mmengine.config import read_base

with read_base():
    from .aime2024_gen_0_shot_chat_prompt import aime2024_datasets
