"""BFCL v4 with the functions in the prompt, and calls written as text.

Prompt: the makers' system prompt
Metric: accuracy for each category and part; no overall, since web search and memory are not run
Rule: the makers' rules, except that a malformed call or a cut-off reply never passes as abstaining
"""

from mmengine.config import read_base

with read_base():
    from ._bfcl import version_4

bfcl_datasets = version_4("bfcl_prompt", prompting=True)
