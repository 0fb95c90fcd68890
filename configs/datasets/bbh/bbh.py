"""BIG-Bench Hard: 27 reasoning tasks.

Prompt: the authors' description and three worked examples of each task, as chat turns, and a line of ours that asks for their closing phrase
Metric: score, the share of right answers; `bbh` is the mean over tasks
Rule: our extractor for the task's kind of answer: an option, a word, a number or a list; bbh_official has the authors' rule
"""

from mmengine.config import read_base

with read_base():
    from .bbh_gen_3_shot_cot_chat import bbh_datasets
