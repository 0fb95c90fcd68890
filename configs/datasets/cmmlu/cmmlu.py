"""CMMLU: Chinese questions in 67 subjects.

Prompt: the authors' direct-answer prompt, with the subject's five examples from the dev split as chat turns
Metric: accuracy; `cmmlu` is the authors' mean over subjects, and `cmmlu-weighted` the share of all questions
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .._choices import examples_as_turns
    from ._cmmlu import DIRECT, QUESTION, STOP, cmmlu_entries

cmmlu_datasets = cmmlu_entries(
    lambda topic: examples_as_turns(DIRECT.format(topic), QUESTION + "\n答案是：", "{answer}", 5, STOP)
)
