"""BoolQ: yes-or-no questions on a passage.

Prompt: ours, zero-shot
Metric: accuracy
Rule: the option that the reply settles on, by its letter or by yes or no
"""

from mmengine.config import read_base

with read_base():
    from .._choices import ASK_FOR_A_LETTER, one_turn
    from ._boolq import QUESTION, boolq_entries

BoolQ_datasets = boolq_entries(one_turn(f"{QUESTION}\n\n{ASK_FOR_A_LETTER}"))
