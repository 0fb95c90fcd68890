"""IMO-AnswerBench: olympiad problems, altered to have a short answer."""

from __future__ import annotations

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.download import ModelScope, Web
from .utils.files import csv_records, text_lines

_COLUMNS = ("problem id", "problem", "short answer", "category")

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


def _mended(cells: list[str], problem: int) -> list[str]:
    """Version 2 omits the quote that closes the problem of algebra-036, which joins the answer to it."""
    text, comma, answer = cells[problem].rpartition("\n,")
    if not (comma and answer.endswith('"')):
        return cells
    return [*cells[:problem], text + "\n", answer.removesuffix('"'), *cells[problem + 1 :]]


@LOAD_DATASET.register_module()
class IMOAnswerBenchDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        records = csv_records(text_lines(file), file)
        header = [cell.strip().lower() for cell in next(records, [])]
        if missing := [column for column in _COLUMNS if column not in header]:
            raise ConfigError(f"{file} has no column `{missing[0]}` in its first line. Use the benchmark's own file.")
        for number, record in enumerate(records, 1):
            cells = record if len(record) == len(header) else _mended(record, header.index("problem"))
            if len(cells) != len(header):
                raise ConfigError(f"{file}, row {number}: {len(cells)} columns, where {len(header)} are expected.")
            id, problem, answer, category = (cells[header.index(column)].strip() for column in _COLUMNS)
            yield {"id": id, "problem": problem, "answer": answer, "category": category}
