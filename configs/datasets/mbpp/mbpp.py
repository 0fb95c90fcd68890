"""MBPP: 500 short Python tasks, each shown with its tests.

Prompt: the authors' own, after tasks 2, 3 and 4 as examples
Metric: pass@1; pass@k with --repeats
Rule: the reply's code passes the task's three assertions in the sandbox within 10 s of CPU time
"""

from mmengine.config import read_base

with read_base():
    from .mbpp_passk_gen_3_shot_chat_prompt import mbpp_datasets
