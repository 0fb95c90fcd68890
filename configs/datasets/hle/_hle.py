"""What the HLE configs share."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import HLEEvaluator, hle_verdict

with read_base():
    from .._judge import judging

# Both prompts are the authors' (centerforaisafety/hle, hle_eval/), with our names for the placeholders.
SYSTEM = "Your response should be in the following format:\nExplanation: {your explanation for your answer choice}\nAnswer: {your chosen answer}\nConfidence: {your confidence score between 0% and 100% for your answer}"
JUDGE_PROMPT = r"""Judge whether the following [response] to [question] is correct or not based on the precise and unambiguous [correct_answer] below.

[question]: {question}

[response]: {model_answer}

Your judgement must be in the format and criteria specified below:

extracted_final_answer: The final exact answer extracted from the [response]. Put the extracted answer as 'None' if there is no exact, final answer to extract from the response.

[correct_answer]: {answer}

reasoning: Explain why the extracted_final_answer is correct or incorrect based on [correct_answer], focusing only on if there are meaningful differences between [correct_answer] and the extracted_final_answer. Do not comment on any background to the problem, do not attempt to solve the problem, do not argue for any answer different than [correct_answer], focus only on whether the answers match.

correct: Answer 'yes' if extracted_final_answer matches the [correct_answer] given above, or is within a small margin of error for numerical problems. Answer 'no' otherwise, i.e. if there if there is any inconsistency, ambiguity, non-equivalency, or if the extracted answer is incorrect.


confidence: The extracted confidence score between 0|\%| and 100|\%| from [response]. Put 100 if there is no confidence score available."""


def hle_entry(infer_cfg: dict, **keys) -> dict:
    return dict(
        **keys,
        path="ais_bench/datasets/hle",
        reader_cfg=dict(input_columns=["question"], output_column="answer"),
        infer_cfg=infer_cfg,
        judge_infer_cfg=judging(JUDGE_PROMPT),
        eval_cfg=dict(evaluator=dict(type=HLEEvaluator), pred_postprocessor=dict(type=hle_verdict)),
    )
