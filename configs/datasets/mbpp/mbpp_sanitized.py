"""Sanitized MBPP: the 257 test tasks that its authors checked and reworded.

Prompt: the authors' own, after tasks 2, 3 and 4 as examples
Metric: pass@1; pass@k with --repeats
Rule: the reply's code passes the task's assertions in the sandbox within 10 s of CPU time
"""

from mmengine.config import read_base

with read_base():
    from .sanitized_mbpp_passk_gen_3_shot_chat_prompt import sanitized_mbpp_datasets
