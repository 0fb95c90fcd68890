"""BBH as its paper runs it answer-only: the three examples without their reasoning, and exact match."""

from mmengine.config import read_base

with read_base():
    from .._shots import generation
    from ._bbh import STOP, bbh_entries, by_the_authors_rule

infer_cfg = generation("{description}\n\n</E>Q: {input}\nA:", "Q: {input}\nA: {target}\n", 3, STOP)
infer_cfg["sampling"] = dict(temperature=0)
bbh_datasets = bbh_entries(infer_cfg, lambda task: by_the_authors_rule(task, direct=True))
