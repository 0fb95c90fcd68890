"""MathVision by AISBench's prompts."""

from mmengine.config import read_base

with read_base():
    from .._images import as_aisbench
    from .mathvision import mathvision_datasets

mathvision_datasets[0].update(
    abbr="MathVision",
    single_answer_cot_template="Answer the following multiple choice question. The last line of your response should be of the following format: 'ANSWER: [LETTER]' (without quotes) where [LETTER] is one of {letters}. Think step by step before answering.\n\n{question}\n\n{choices}",
    open_prompt_template="{question}\nPlease reason step by step, and put your final answer within \\boxed{{}} without units.",
    option_form="{letter}) {option}",
    hide_bare_letters=False,
)
mathvision_datasets[0]["infer_cfg"] = as_aisbench()
