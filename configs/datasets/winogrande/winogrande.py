"""WinoGrande: which of two things a blank in a sentence stands for.

Prompt: ours, zero-shot
Metric: accuracy
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .winogrande_gen_0_shot_chat_prompt import winogrande_datasets
