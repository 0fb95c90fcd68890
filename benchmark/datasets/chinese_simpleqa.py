"""Chinese SimpleQA: short factual questions in Chinese, graded by a judge as SimpleQA's are."""

from __future__ import annotations

from pathlib import Path

from ..core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.verdict import read_verdict
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Hub, ModelScope
from .utils.files import json_lines

_LETTERS = {"正确": "A", "错误": "B", "未尝试": "C"}

CARD = Card(
    folder="chinese_simpleqa",
    paper="He et al. 2024, arXiv 2411.07140",
    licence="MIT in the authors' repository; see the dataset's page too",
    source=Hub("OpenStellarTeam/Chinese-SimpleQA", splits={"test": "train"}),
    sizes={"test": 3000},
    files={"test": ["chinese_simpleqa.jsonl", "chinese_simpleqa.jsonl.gz"]},
    summary_rows=("chinese_simpleqa-judge",),
    modelscope=ModelScope("AI-ModelScope/Chinese-SimpleQA", splits={"test": "train"}),
    proof="stand-in",
)


@LOAD_DATASET.register_module()
class ChineseSimpleQADataset(Benchmark):
    card = CARD

    @staticmethod
    def rows(file: Path) -> Rows:
        for line in json_lines(file, "question", "answer"):
            yield {
                "question": line["question"],
                "answer": str(line["answer"]),
                "category": line.get("primary_category"),
            }


@TEXT_POSTPROCESSORS.register_module()
def chinese_simpleqa_verdict(text: str) -> str:
    return read_verdict(text, _LETTERS)
