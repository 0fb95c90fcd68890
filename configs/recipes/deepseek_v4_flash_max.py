"""DeepSeek-V4-Flash, thinking at the most effort: GPQA (4 samples a question) and HMMT February 2026 (16)."""

from mmengine.config import read_base

with read_base():
    from ._deepseek_v4 import datasets, v4_flash_recipe
    from ._served import served

recipe = v4_flash_recipe("max")
models = served(recipe["settings"], thinks=True)
