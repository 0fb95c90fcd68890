"""Qwen3, thinking: MMLU-Redux, GPQA (10 samples a question), IFEval, MATH-500, and AIME 2024 and 2025 (64)."""

from mmengine.config import read_base

with read_base():
    from ._qwen3 import datasets, qwen3_recipe
    from ._served import served

settings = dict(temperature=0.6, top_p=0.95, top_k=20, chat_template_kwargs=dict(enable_thinking=True))
models = served(settings, thinks=True)
recipe = qwen3_recipe(
    settings,
    {
        "235B-A22B": (92.7, 71.1, 83.4, 98.0, 85.7, 81.5),
        "32B": (90.9, 68.4, 85.0, 97.2, 81.4, 72.9),
        "30B-A3B": (89.5, 65.8, 86.5, 98.0, 80.4, 70.9),
        "14B": (88.6, 64.0, 85.4, 96.8, 79.3, 70.4),
        "8B": (87.5, 62.0, 85.0, 97.4, 76.0, 67.3),
        "4B": (83.7, 55.9, 81.9, 97.0, 73.8, 65.6),
        "1.7B": (73.9, 40.1, 72.5, 93.4, 48.3, 36.8),
        "0.6B": (55.6, 27.9, 59.2, 77.6, 10.7, 15.1),
    },
)
