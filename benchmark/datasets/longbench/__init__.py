"""LongBench: 21 tasks on long documents, in English, Chinese and code."""

from __future__ import annotations

import shutil
import zipfile
from pathlib import Path

from ...core.errors import ConfigError
from ...core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..base import Benchmark, Rows
from ..card import Card
from ..utils.download import Download, Hub
from ..utils.files import first_file, json_lines, require_subset
from .metrics import (  # noqa: F401 (configs find them here)
    LongBenchClassificationEvaluator,
    LongBenchCodeSimEvaluator,
    LongBenchCountEvaluator,
    LongBenchF1Evaluator,
    LongBenchRetrievalEvaluator,
    LongBenchRougeEvaluator,
)

# Each task's number of questions, by the paper's categories.
LONGBENCH_TASKS = {
    "single-document-qa": {"narrativeqa": 200, "qasper": 200, "multifieldqa_en": 150, "multifieldqa_zh": 200},
    "multi-document-qa": {"hotpotqa": 200, "2wikimqa": 200, "musique": 200, "dureader": 200},
    "summarization": {"gov_report": 200, "qmsum": 200, "multi_news": 200, "vcsum": 200},
    "few-shot-learning": {"trec": 200, "triviaqa": 200, "samsum": 200, "lsht": 200},
    "synthetic-tasks": {"passage_count": 200, "passage_retrieval_en": 200, "passage_retrieval_zh": 200},
    "code-completion": {"lcc": 500, "repobench-p": 500},
}
_SIZES = {name: size for tasks in LONGBENCH_TASKS.values() for name, size in tasks.items()}
_FILES = ("{}.jsonl", "data/{}.jsonl", "{}.jsonl.gz", "data/{}.jsonl.gz")


def _save(saving: Download) -> None:
    with zipfile.ZipFile(packed := saving.file("data.zip")) as archive:
        for name in _SIZES:
            with archive.open(f"data/{name}.jsonl") as source, (saving.folder / f"{name}.jsonl").open("wb") as file:
                shutil.copyfileobj(source, file)
    packed.unlink()


CARD = Card(
    folder="longbench",
    paper="Bai et al. 2023, arXiv 2308.14508",
    licence="MIT",
    source=Hub("zai-org/LongBench"),
    sizes={"test": 4750},
    save=_save,
    proof="recorded run",
)


def _file(folder: Path, name: str) -> Path:
    require_subset(folder, name, _SIZES, *_FILES)
    fix = "Unpack the benchmark's data.zip there, or get it with --download and a new --data-dir."
    return first_file(folder, *(pattern.format(name) for pattern in _FILES), fix=fix)


@LOAD_DATASET.register_module()
class LongBenchDataset(Benchmark):
    """`length_band` is the authors' band of words, or of Chinese characters."""

    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Rows:
        if name not in _SIZES:
            raise ConfigError(f"LongBench has no task `{name}`, only: {', '.join(_SIZES)}.")
        for line in json_lines(_file(CARD.locate(path), name), "input", "context", "answers"):
            length, labels = line.get("length") or 0, {key: line.get(key) for key in ("answers", "all_classes")}
            band = "0-4k" if length < 4000 else "4-8k" if length < 8000 else "8k+"
            yield {
                "input": line["input"],
                "context": line["context"],
                **labels,
                "all_labels": labels,
                "length_band": band,
            }

    def full_size(self) -> int | None:
        return _SIZES[self.keys["name"]]


@TEXT_POSTPROCESSORS.register_module()
def longbench_first_line(text: str) -> str:
    return text.lstrip("\n").partition("\n")[0]


# AISBench has a name for each task.
trec_postprocess = lsht_postprocess = samsum_postprocess = triviaqa_postprocess = longbench_first_line
globals().update({f"LongBench{name.removesuffix('-p')}Dataset": LongBenchDataset for name in _SIZES})
