"""BBH exactly as its paper runs it with reasoning: the three-shot prompt as a string, and exact match."""

from mmengine.config import read_base

with read_base():
    from .._shots import generation
    from ._bbh import CUE, STOP, bbh_entries, by_the_authors_rule

question = "Q: {input}\n" + CUE
infer_cfg = generation("{description}\n\n</E>" + question, question + "{rationale}\n", 3, STOP)
infer_cfg["sampling"] = dict(temperature=0)
bbh_datasets = bbh_entries(infer_cfg, by_the_authors_rule)
