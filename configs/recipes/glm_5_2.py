"""GLM-5.2, thinking: GPQA (4 samples a question), AIME 2026, and HMMT November 2025 and February 2026 (16).

Its makers have a judge, GPT-5.5, grade the maths. Here our maths grader reads the line "Exact Answer".
"""

from mmengine.config import read_base

with read_base():
    from ..datasets._shots import generation
    from ..datasets.aime2026.aime2026 import aime2026_datasets
    from ..datasets.gpqa.gpqa import gpqa_datasets
    from ..datasets.hmmt._hmmt import hmmt_entry
    from ._served import UNSTATED, scores, served

# The model card's system prompt for maths.
SYSTEM = "Your response should be in the following format:\nExplanation: {your explanation for your final answer}\nExact Answer: {your succinct, final answer}\nConfidence: {your confidence score between 0% and 100% for your answer}."

asking = generation(
    dict(
        begin=[dict(role="SYSTEM", fallback_role="HUMAN", prompt=SYSTEM)],
        round=[dict(role="HUMAN", prompt="{problem}")],
    )
)
maths = (aime2026_datasets[0], hmmt_entry("hmmt_nov_2025"), hmmt_entry("hmmt_feb_2026"))
datasets = [dict(gpqa_datasets[0], n=4), *(dict(entry, infer_cfg=asking, n=16) for entry in maths)]

_COLUMNS = (
    "GPQA_diamond",
    "aime2026",
    "hmmt_nov_2025",
    "hmmt_feb_2026",
    "hle_text_only-judge",
    "imo_answerbench-judge",
)
recipe = dict(
    source="a third party's copy of the GLM-5.2 model card",
    published={"GLM-5.2": scores(_COLUMNS, (91.2, 99.2, 94.4, 92.5, 40.5, 91.0))},
    settings=dict(max_out_len=163840, temperature=1.0, top_p=0.95, chat_template_kwargs=dict(enable_thinking=True)),
    unstated=["the reasoning effort", "the samples a question", "GPQA's prompt", "the judge's prompt", *UNSTATED],
)
models = served(recipe["settings"], thinks=True)
