"""DeepSeek-V4-Flash, without thinking: GPQA (4 samples a question) and HMMT February 2026 (16)."""

from mmengine.config import read_base

with read_base():
    from ._deepseek_v4 import datasets, v4_flash_recipe
    from ._served import served

recipe = v4_flash_recipe("non_think")
models = served(recipe["settings"], thinks=False)
