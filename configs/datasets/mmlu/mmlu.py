"""MMLU: 14,042 questions in 57 subjects. Five examples as chat turns, with our extractor.

Prompt: the authors', with the subject's five examples from the dev split as chat turns
Metric: accuracy; `mmlu` is the mean over subjects, and `mmlu-weighted` the share of all questions
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .mmlu_gen_5_shot_chat_prompt import mmlu_datasets
