"""DROP: questions on a passage that need counting, sorting or arithmetic.

Prompt: ours, zero-shot with reasoning; drop_gen_3_shot_str has three examples
Metric: f1 and exact_match
Rule: the stated answer against each accepted one, in the authors' normal form; %, $ and commas beside digits are passed over, and several spans match in any order; for partial F1 they count as one text
"""

from mmengine.config import read_base

with read_base():
    from .drop_gen_0_shot_str import drop_datasets
