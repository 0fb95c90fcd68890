"""Suite: 400 sampled questions of knowledge, science, maths and instructions. It needs no judge or sandbox.

Samples: 150 of MMLU-Redux, 50 each of GPQA, GSM8K and MATH-500, and 100 of IFEval; --sample N takes N of each
"""

from mmengine.config import read_base

with read_base():
    from ..datasets.gpqa.gpqa import gpqa_datasets as gpqa
    from ..datasets.gsm8k.gsm8k import gsm8k_datasets as gsm8k
    from ..datasets.ifeval.ifeval import ifeval_datasets as ifeval
    from ..datasets.math.math500 import math_datasets as math500
    from ..datasets.mmlu_redux.mmlu_redux import mmlu_redux_datasets as mmlu_redux

del mmlu_redux[0]["eval_cfg"]["group_by"]  # three questions a subject say nothing about it
sizes = ((mmlu_redux, 150), (gpqa, 50), (gsm8k, 50), (math500, 50), (ifeval, 100))
quick_datasets = [dict(entry, sample=size) for entries, size in sizes for entry in entries]
