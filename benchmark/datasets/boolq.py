"""BoolQ: yes-or-no questions on a passage."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from ..core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted
from ..grading.short_answer import extract_word
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows

_LETTER_OF_WORD = {"yes": "A", "true": "A", "no": "B", "false": "B"}


class _Line(Struct):
    """The authors call the gold `answer`; SuperGLUE calls it `label`."""

    question: str
    passage: str
    answer: bool | None = None
    label: bool | int | str | None = None


def _rows(file: Path) -> Rows:
    for line in typed_rows(file, _Line):
        gold = str(line.label if line.answer is None else line.answer).lower()
        letter = checked_letter({"1": "true", "0": "false"}.get(gold, gold), ("true", "false"), file)
        yield {"question": line.question, "passage": line.passage, "label": letter}


CARD = Card(
    folder="boolq",
    paper="Clark et al. 2019, arXiv 1905.10044",
    licence="CC BY-SA 3.0",
    source=Hub("aps/super_glue", "boolq"),
    sizes={"train": 9427, "validation": 3270},
    files={"train": ["train.jsonl"], "validation": ["validation.jsonl", "val.jsonl", "dev.jsonl"]},
    aliases={"test": "validation"},
    summary_rows=("BoolQ",),
    modelscope=ModelScope("google/boolq"),
    proof="golds",
)


@LOAD_DATASET.register_module(["BoolQDatasetV2", "BoolQDatasetV3"])
class BoolQDatasetV2(Benchmark):
    """`label` is A for yes and B for no."""

    card = CARD
    rows = staticmethod(_rows)


BoolQDatasetV3 = BoolQDatasetV2


@TEXT_POSTPROCESSORS.register_module()
def boolq_postprocess(text: str) -> str:
    """The option's letter, whether the reply gives that or says yes or no. A stated answer comes first."""
    letter, word = extract_choice(text, "AB"), extract_word(text, list(_LETTER_OF_WORD))
    if not word or (letter and (letter.stated or not word.stated)):
        return letter
    return Extracted(_LETTER_OF_WORD[word], word.rule, word.span, word.stated)
