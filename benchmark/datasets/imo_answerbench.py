"""IMO-AnswerBench: olympiad problems, altered to have a short answer."""

from __future__ import annotations

from pathlib import Path

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.download import ModelScope, Web
from .utils.files import csv_rows

_COLUMNS = {"id": "Problem ID", "problem": "Problem", "answer": "Short Answer", "category": "Category"}

CARD = Card(
    folder="imo_answerbench",
    paper="Luong et al. 2025, arXiv 2511.01846",
    licence="CC BY 4.0",
    source=Web("https://raw.githubusercontent.com/google-deepmind/superhuman/main/imobench"),
    sizes={"test": 400},
    files={"test": ["answerbench_v2.csv", "answerbench.csv"]},
    modelscope=ModelScope(
        "evalscope/imo-answerbench",  # of an unknown version, so it is not saved as the second
        save=lambda saving: saving.split("train", "answerbench.csv", 400),
    ),
    proof="golds",
)


def _mended(cells: list[str]) -> list[str]:
    """Version 2 omits the quote that closes the problem of algebra-036, which joins the answer to it."""
    problem, comma, answer = "".join(cells[1:2]).rpartition("\n,")
    return [cells[0], problem, answer[:-1], *cells[2:]] if comma and answer.endswith('"') else cells


@LOAD_DATASET.register_module()
class IMOAnswerBenchDataset(Benchmark):
    card = CARD

    @staticmethod
    def rows(file: Path) -> Rows:
        for row in csv_rows(file, *_COLUMNS.values(), mend=_mended):
            yield {ours: row[theirs].strip() for ours, theirs in _COLUMNS.items()}
