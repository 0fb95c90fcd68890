"""What the LiveCodeBench configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets.livecodebench import (
    LCBCodeGenerationDataset,
    LCBCodeGenerationEvaluator,
    livecodebench_postprocess,
)

with read_base():
    from .._shots import generation

# The authors' prompt for chat models, from lcb_runner/prompts/code_generation.py in LiveCodeBench/LiveCodeBench.
SYSTEM = "You are an expert Python programmer. You will be given a question (problem specification) and will generate a correct Python program that matches the specification and passes all tests."
QUESTION = (
    "### Question:\n{question_content}\n\n{format_prompt}### Answer: (use the provided format with backticks)\n\n"
)


def livecodebench_entry(release_version: str, abbr="lcb_code_generation", system=False, **window) -> dict:
    """Without `system`, that text opens the question, as the authors do for models that take no system message."""
    if system:
        template = dict(
            begin=[dict(role="SYSTEM", fallback_role="HUMAN", prompt=SYSTEM)],
            round=[dict(role="HUMAN", prompt=QUESTION)],
        )
    else:
        template = dict(round=[dict(role="HUMAN", prompt=f"{SYSTEM}\n\n{QUESTION}")])
    return dict(
        abbr=abbr,
        type=LCBCodeGenerationDataset,
        path="ais_bench/datasets/code_generation_lite",
        release_version=release_version,
        **window,
        reader_cfg=dict(input_columns=["question_content", "format_prompt"], output_column="question_id"),
        infer_cfg=generation(template),
        eval_cfg=dict(
            evaluator=dict(type=LCBCodeGenerationEvaluator), pred_postprocessor=dict(type=livecodebench_postprocess)
        ),
    )
