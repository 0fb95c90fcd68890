"""MMMU by AISBench's prompts."""

from mmengine.config import read_base

with read_base():
    from .._images import as_aisbench
    from .mmmu import mmmu_datasets

mmmu_datasets[0].update(
    mult_choice_prompt="Answer the following multiple choice question. The last line of your response should be of the following format: 'ANSWER: [LETTER]' (without quotes) where [LETTER] is one of {letters}. Think step by step before answering.\n\n{question}\n\n{choices}",
    open_prompt='\nSolve the following problem step by step. The last line of your response should be of the form "ANSWER: [ANSWER]" (without quotes) where [ANSWER] is the answer to the problem.\n\n{question}\n\nRemember to put your answer on its own line at the end in the form "ANSWER: [ANSWER]" (without quotes) where [ANSWER] is the answer to the problem, and you do not need to use a \\boxed command.\n\n',
    option_form="{letter}) {option}",
)
mmmu_datasets[0]["infer_cfg"] = as_aisbench()
