"""GSM8K: grade-school word problems."""

from __future__ import annotations

from pathlib import Path

from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.number import extract_number
from ..openicl.icl_evaluator import NumberEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Hub, ModelScope
from .utils.files import json_lines

CARD = Card(
    folder="gsm8k",
    paper="Cobbe et al. 2021, arXiv 2110.14168",
    licence="MIT",
    source=Hub("openai/gsm8k", "main"),
    sizes={"train": 7473, "test": 1319},
    files={"train": ["train.jsonl"], "test": ["test.jsonl"]},
    modelscope=ModelScope("AI-ModelScope/gsm8k", "main"),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class GSM8KDataset(Benchmark):
    card = CARD

    @staticmethod
    def rows(file: Path) -> Rows:
        return json_lines(file, "question", "answer")


@TEXT_POSTPROCESSORS.register_module(["gsm8k", "gsm8k_postprocess"])
def gsm8k_postprocess(text: str) -> str:
    return extract_number(text)


@TEXT_POSTPROCESSORS.register_module(["gsm8k_dataset", "gsm8k_dataset_postprocess"])
def gsm8k_dataset_postprocess(text: str) -> str:
    return str(text).rpartition("#### ")[2].replace(",", "").strip()


@ICL_EVALUATORS.register_module()
class Gsm8kEvaluator(NumberEvaluator):
    pass
