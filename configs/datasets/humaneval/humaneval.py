"""HumanEval: 164 Python functions to write from their docstrings, for chat models.

Prompt: zero-shot; the task's signature and docstring after an instruction of our own
Metric: humaneval_pass@1; pass@k with --repeats
Rule: the reply's function, or its body, passes the task's tests in the sandbox within 10 s of CPU time
"""

from mmengine.config import read_base

with read_base():
    from .humaneval_gen_0_shot import humaneval_datasets
