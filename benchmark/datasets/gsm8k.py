"""GSM8K (Cobbe et al. 2021, arXiv 2110.14168)."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.number import extract_number
from ..openicl.icl_evaluator import NumberEvaluator
from .base import Benchmark, Splits
from .utils.datasets import get_data_path
from .utils.files import json_lines


@LOAD_DATASET.register_module()
class GSM8KDataset(Benchmark):
    @staticmethod
    def read(path: str) -> Splits:
        folder = Path(get_data_path(path, folder="gsm8k"))
        return {
            split: partial(json_lines, folder / f"{split}.jsonl", "question", "answer") for split in ("train", "test")
        }

    def full_size(self) -> int | None:
        return {"train": 7473, "test": 1319}.get(self.reader.test_split)


@TEXT_POSTPROCESSORS.register_module(["gsm8k", "gsm8k_postprocess"])
def gsm8k_postprocess(text: str) -> str:
    return extract_number(text)


@TEXT_POSTPROCESSORS.register_module(["gsm8k_dataset", "gsm8k_dataset_postprocess"])
def gsm8k_dataset_postprocess(text: str) -> str:
    return str(text).rpartition("#### ")[2].replace(",", "").strip()


@ICL_EVALUATORS.register_module()
class Gsm8kEvaluator(NumberEvaluator):
    pass
