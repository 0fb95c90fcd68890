"""Suite: what most recent model reports quote. GPQA, HLE, AIME 2026, HMMT, LiveCodeBench and MMLU-Pro.

Samples: 8 for each question of AIME and HMMT, which have only about 30; 1 for the others
Needs: a judge for HLE (--judge-url), access to HLE's gated data, and the sandbox for LiveCodeBench
"""

from mmengine.config import read_base

with read_base():
    from ..datasets.aime2026.aime2026 import aime2026_datasets as aime
    from ..datasets.gpqa.gpqa import gpqa_datasets as gpqa
    from ..datasets.hle.hle import hle_datasets as hle
    from ..datasets.hmmt.hmmt_feb_2026 import hmmt_datasets as hmmt
    from ..datasets.livecodebench.livecodebench_0_shot_chat_v6 import LCB_datasets as livecodebench
    from ..datasets.mmlu_pro.mmlu_pro import mmlu_pro_datasets as mmlu_pro

reasoning_datasets = [*gpqa, *hle, *(dict(entry, n=8) for entry in (*aime, *hmmt)), *livecodebench, *mmlu_pro]
