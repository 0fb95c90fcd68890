"""IFEval: 541 prompts with instructions that a program can check.

Prompt: each prompt as it stands
Metric: accuracy by prompt and by instruction, strict and loose
Rule: the paper's 25 checks, without their randomness; sentences are counted by our own rules
"""

from mmengine.config import read_base

with read_base():
    from .ifeval_0_shot_gen_str import ifeval_datasets
