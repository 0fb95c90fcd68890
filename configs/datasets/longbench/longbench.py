"""LongBench, all 21 tasks. No prompt is cut unless you give --max-prompt-tokens, and replies have the model's limit.

Prompt: the authors', as one user message
Metric: the authors' for each task (F1, ROUGE-L, accuracy or edit similarity), also by length. Chinese needs the `text` extra
"""

from mmengine.config import read_base

with read_base():
    from ._longbench import TASKS, longbench_entry

longbench_datasets = [longbench_entry(name) for name in TASKS]
