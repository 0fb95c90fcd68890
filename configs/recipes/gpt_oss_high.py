"""gpt-oss at high reasoning effort, without tools: GPQA and AIME 2025, with 8 samples a question."""

from mmengine.config import read_base

with read_base():
    from ._gpt_oss import datasets, gpt_oss_recipe
    from ._served import served

recipe = gpt_oss_recipe("high")
models = served(recipe["settings"], thinks=False)  # its server always gives the thought apart
