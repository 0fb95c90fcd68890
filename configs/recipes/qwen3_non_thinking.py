"""Qwen3 with thinking switched off, on the benchmarks of qwen3_thinking."""

from mmengine.config import read_base

with read_base():
    from ._qwen3 import datasets, qwen3_recipe
    from ._served import served

settings = dict(
    temperature=0.7, top_p=0.8, top_k=20, presence_penalty=1.5, chat_template_kwargs=dict(enable_thinking=False)
)
models = served(settings, thinks=False)
recipe = qwen3_recipe(
    settings,
    {
        "235B-A22B": (89.2, 62.9, 83.2, 91.2, 40.1, 24.7),
        "32B": (85.7, 54.6, 83.2, 88.6, 31.0, 20.2),
        "30B-A3B": (84.1, 54.8, 83.7, 89.8, 32.8, 21.6),
        "14B": (82.0, 54.8, 84.8, 90.0, 31.7, 23.3),
        "8B": (79.5, 39.3, 83.0, 87.4, 29.1, 20.9),
        "4B": (77.3, 41.7, 81.2, 84.8, 25.0, 19.1),
        "1.7B": (64.4, 28.6, 68.2, 73.0, 13.4, 9.8),
        "0.6B": (44.6, 22.9, 54.5, 55.2, 3.4, 2.6),
    },
)
