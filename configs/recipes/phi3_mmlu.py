"""The Phi-3 report's MMLU setting: the test split, five examples, temperature 0, on Azure.

Azure retired its three models in 2025. Any deployments can run it, and the published figures are then for reference.
"""

from mmengine.config import read_base

with read_base():
    from ..datasets.mmlu.mmlu_gen_5_shot_chat_prompt import mmlu_datasets as datasets
    from ..models.azure_api.azure_ai_chat import models

models[0].update(max_out_len=None, generation_kwargs=dict(temperature=0))

recipe = dict(
    source="the Phi-3 Technical Report, arXiv 2404.14219 (first version), section 3",
    published={
        "Phi3-small": {"mmlu-weighted": {"accuracy": 75.3}},
        "Phi3-mini": {"mmlu-weighted": {"accuracy": 68.8}},
        "Llama3-8b": {"mmlu-weighted": {"accuracy": 66.0}},
    },
    samples=1,
    settings=dict(temperature=0),
    ranked_on="mmlu-weighted",
    expected_ranking=["Phi3-small", "Phi3-mini", "Llama3-8b"],
    unstated=["the prompt, which is an internal tool's", "the answer rule", "whether subjects are weighted by size"],
)
