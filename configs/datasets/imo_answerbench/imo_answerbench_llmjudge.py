"""IMO-AnswerBench, with a judge model (--judge-url) for the answers that the rule does not accept."""

from mmengine.config import read_base

with read_base():
    from .._judge import judged
    from .imo_answerbench import imo_answerbench_datasets

imo_answerbench_datasets = [judged(entry, "{problem}", rule_first=True) for entry in imo_answerbench_datasets]
