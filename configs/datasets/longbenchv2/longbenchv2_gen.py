"""LongBench v2 by AISBench's prompt, which asks the model to think step by step."""

from mmengine.config import read_base

with read_base():
    from .._choices import one_turn
    from ..longbench_v2.longbench_v2 import longbench_v2_datasets as bare

PROMPT = 'Please read the following text and answer the questions below.\n <text> \n {context} \n </text> \n \n What is the correct answer to this question: {question} \n \n Choices: \n (A) {choice_A} \n (B) {choice_B} \n (C) {choice_C} \n (D) {choice_D} \n Let’s think step by step. Based on the above, what is the single, most likely answer choice? Format your response as follows: "The correct answer is (insert answer here)'

LongBenchv2_datasets = [dict(bare[0], abbr="LongBenchv2", infer_cfg=one_turn(PROMPT))]
