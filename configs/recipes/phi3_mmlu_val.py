"""Semantic Kernel's MMLU sample: five subjects of the validation split, zero-shot, on Azure.

Azure retired its three models in 2025. Any deployments can run it, and the published figures are then for reference.
"""

from mmengine.config import read_base

from ais_bench.benchmark.utils.postprocess.text_postprocessors import first_option_postprocess

with read_base():
    from ..datasets.mmlu._mmlu import mmlu_entries
    from ..models.azure_api.azure_ai_chat import models

# The messages of microsoft/semantic-kernel, python/samples/concepts/model_as_a_service, white space included.
SYSTEM = "\n    You are an expert in {subject}. You answer multiple choice questions on this topic.\n    "
USER = "\n    Question: {input}\n\n    Which of the following answers is correct?\n\n    A. {A}\n    B. {B}\n    C. {C}\n    D. {D}\n\n    State ONLY the letter corresponding to the correct answer without any additional text.\n    "

datasets = mmlu_entries(
    lambda topic: dict(
        begin=[dict(role="SYSTEM", fallback_role="HUMAN", prompt=SYSTEM.format(subject=topic.replace(" ", "_")))],
        round=[dict(role="HUMAN", prompt=USER)],
    )
)
for dataset in datasets:
    dataset["reader_cfg"]["test_split"] = "val"
    # The sample's rule: the stripped reply is the letter, so `B.` and `b` are wrong.
    dataset["eval_cfg"].update(
        pred_postprocessor=dict(type=str.strip), second_opinion=dict(type=first_option_postprocess, options="ABCD")
    )

subsets = ["college_computer_science", "astronomy", "college_biology", "college_chemistry", "elementary_mathematics"]

models[0]["max_out_len"] = None  # the sample sends no limit and no sampling values

summarizer = dict(
    attr="accuracy",
    summary_groups=[
        dict(name="mmlu-weighted", subsets=[each["abbr"] for each in datasets], weights="questions", metric="accuracy")
    ],
)

recipe = dict(
    source="the README of Semantic Kernel's model_as_a_service sample",
    published={
        "Phi3-small": {"mmlu-weighted": {"accuracy": 66.30}},
        "Phi3-mini": {"mmlu-weighted": {"accuracy": 55.43}},
        "Llama3-8b": {"mmlu-weighted": {"accuracy": 51.09}},
    },
    samples=1,
    ranked_on="mmlu-weighted",
    expected_ranking=["Phi3-small", "Phi3-mini", "Llama3-8b"],
    unstated=["the deployments' default temperature", "the models' versions"],
)
