"""MMLU-Pro: hard questions with up to ten options, in 14 categories.

Prompt: the authors', with the category's five worked examples from the validation split as chat turns
Metric: accuracy; `mmlu_pro-weighted` is the authors' overall figure, and `mmlu_pro` the mean over categories
Rule: the option that the reply settles on, by our choice extractor; mmlu_pro_official has the authors' pattern
"""

from mmengine.config import read_base

with read_base():
    from .._choices import examples_as_turns
    from ._mmlu_pro import CUE, HEADING, QUESTION, STOP, mmlu_pro_entries

mmlu_pro_datasets = mmlu_pro_entries(examples_as_turns(HEADING, QUESTION, CUE + " {cot_content}", 5, STOP))
