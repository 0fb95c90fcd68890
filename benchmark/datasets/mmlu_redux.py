"""MMLU-Redux 2.0: 100 questions of each MMLU subject, checked again by people."""

from __future__ import annotations

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Download, Hub, ModelScope
from .utils.files import typed_rows


class _Line(Struct):
    subject: str
    question: str
    choices: list[str]
    answer: int
    error_type: str


def _save(saving: Download) -> None:
    saving.prefetch(["test"], subjects := saving.configs())
    rows = (row | {"subject": subject} for subject in subjects for row in saving.rows("test", subject))
    saving.write_lines(CARD.files["test"][0], rows, CARD.sizes["annotated"])


CARD = Card(
    folder="mmlu_redux",
    paper="Gema et al. 2024, arXiv 2406.04127",
    licence="CC BY 4.0",
    source=Hub("edinburgh-dawg/mmlu-redux-2.0"),
    sizes={"annotated": 5700, "test": 5330},
    files={"test": ["annotations.jsonl.gz", "annotations.jsonl"]},
    save=_save,
    modelscope=ModelScope("AI-ModelScope/mmlu-redux-2.0"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class MMLUReduxDataset(Benchmark):
    """The questions in which the annotators found no error."""

    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        for line in typed_rows(file, _Line):
            if len(line.choices) != 4:
                raise ConfigError(
                    f"{file} has a question with {len(line.choices)} options. Use the benchmark's own file."
                )
            if line.error_type == "ok":
                options, answer = (
                    dict(zip("ABCD", line.choices, strict=True)),
                    checked_letter(line.answer, "0123", file),
                )
                yield {"question": line.question, **options, "answer": answer, "subject": line.subject}
