"""OCRBench: reading text in images."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import json_document
from .utils.pictured import pictured_records, save_pictured, with_references
from .utils.shards import data_files

_FORMULAS = "HME100k"


def _save(saving: Download) -> None:
    save_pictured(saving, "test.jsonl", saving.rows("test"), CARD.sizes["test"])


CARD = Card(
    folder="ocrbench",
    paper="Liu et al. 2024, arXiv 2305.07895",
    licence="MIT",
    source=Hub("echo840/OCRBench"),
    modelscope=ModelScope("evalscope/OCRBench"),
    sizes={"test": 1000},
    save=_save,
)


def _records(place: Path) -> Iterator[Row]:
    files = data_files(place, "**/test*.parquet", "OCRBench.json", "test.jsonl*")
    if files[0].suffix != ".json":
        yield from pictured_records(files, "question", "answer")
        return
    beside = files[0].parent
    folder = next(filter(Path.is_dir, (beside / "OCRBench_Images", beside / "images")), beside)
    for record in json_document(files[0], list[Row]):  # the authors' repository has other names than the hub
        names = {"image": "image_path", "answer": "answers", "dataset": "dataset_name", "question_type": "type"}
        yield with_references(record | {ours: record.get(theirs) for ours, theirs in names.items()}, folder)


@LOAD_DATASET.register_module()
class OCRBenchDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        for record in _records(CARD.locate(path)):
            row = {name: record.get(name) for name in ("question", "images", "dataset", "question_type")}
            yield row | {"answer": record["answer"] if isinstance(record["answer"], list) else [record["answer"]]}


@ICL_EVALUATORS.register_module()
class OCRBenchEvaluator(SampleEvaluator):
    """The authors' rule: the reply holds one of the answers. Case matters only in formulas, where spaces do not."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        def plain(text: object) -> str:
            line = str(text).strip().replace("\n", " ")
            return line.replace(" ", "") if row["dataset"] == _FORMULAS else line.lower()

        return Grade(any(plain(gold) in plain(answer) for gold in reference))
