"""PIQA: the better of two ways to do a physical task.

Prompt: ours, zero-shot
Metric: accuracy
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .piqa_gen_0_shot_chat_prompt import piqa_datasets
