"""A small multiple-choice set that ships with the package. It is model-written and model-labelled."""

from __future__ import annotations

from pathlib import Path

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .utils.files import json_lines


@LOAD_DATASET.register_module()
class DemoDataset(Benchmark):
    @staticmethod
    def read() -> Rows:
        return json_lines(Path(__file__).with_suffix(".jsonl"))
