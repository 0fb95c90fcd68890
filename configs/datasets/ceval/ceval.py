"""C-Eval: Chinese exam questions in 52 subjects.

Prompt: the authors' answer-only prompt, with the subject's five examples from the dev split as chat turns
Metric: accuracy; `ceval` is the authors' mean over subjects, and `ceval-weighted` the share of all questions
Rule: the option that the reply settles on, by our choice extractor
"""

from mmengine.config import read_base

with read_base():
    from .._choices import examples_as_turns
    from ._ceval import QUESTION, ceval_entries

ceval_datasets = ceval_entries(lambda heading: examples_as_turns(heading, QUESTION + "\n答案：", "{answer}", 5))
