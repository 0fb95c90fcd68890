"""ARC-Easy: the easier school science questions.

Prompt: ours, zero-shot
Metric: accuracy
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .ARC_e_gen_0_shot_chat_prompt import ARC_e_datasets
