"""HellaSwag: the likeliest ending of an everyday scene.

Prompt: ours, zero-shot, with the activity before the text; WikiHow's bracketed tags are removed, as is usual
Metric: accuracy
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .hellaswag_gen_0_shot_chat_prompt import hellaswag_datasets
