"""IMO-AnswerBench: 400 olympiad problems with short answers, graded by rule.

Prompt: the problem, then DeepSeek-R1's directive to reason step by step and box the answer
Metric: accuracy
Rule: our maths extractor; the answer is equivalent to the gold
Limit: 25 golds have words. The rule reads plain rewordings, but not "n = 2^k" for "powers of 2"; published scores have a judge, as imo_answerbench_llmjudge does
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import IMOAnswerBenchDataset

with read_base():
    from ..math._math import REASON, boxed_entry, chat

imo_answerbench_datasets = [
    boxed_entry(
        chat("{problem}" + REASON),
        "problem",
        "answer",
        abbr="imo_answerbench",
        type=IMOAnswerBenchDataset,
        path="ais_bench/datasets/imo_answerbench",
    )
]
