"""GPQA-diamond exactly as simple-evals runs it: each question in four shuffled option orders."""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import GPQASimpleEvalDataset

with read_base():
    from .gpqa_gen_0_shot_cot_chat_prompt import gpqa_datasets

gpqa_datasets[0]["type"] = GPQASimpleEvalDataset
gpqa_datasets[0]["infer_cfg"]["sampling"] = dict(temperature=0.5)  # of its chat_completion_sampler.py
