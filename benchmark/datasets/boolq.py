"""BoolQ (Clark et al. 2019, arXiv 1905.10044)."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from ..core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted
from ..grading.short_answer import extract_word
from .base import Benchmark, Rows, Splits
from .utils.choices import checked_letter
from .utils.datasets import get_data_path
from .utils.files import split_files, typed_rows

_FILES = {"train": ["train.jsonl"], "validation": ["validation.jsonl", "val.jsonl", "dev.jsonl"]}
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


@LOAD_DATASET.register_module(["BoolQDatasetV2", "BoolQDatasetV3"])
class BoolQDatasetV2(Benchmark):
    """`label` is A for yes and B for no."""

    @staticmethod
    def read(path: str) -> Splits:
        splits = split_files(Path(get_data_path(path, folder="boolq")), _FILES, _rows)
        return splits | {"test": splits["validation"]}  # the test labels are not public

    def full_size(self) -> int | None:
        return 9427 if self.reader.test_split == "train" else 3270


BoolQDatasetV3 = BoolQDatasetV2


@TEXT_POSTPROCESSORS.register_module()
def boolq_postprocess(text: str) -> str:
    """The option's letter, whether the reply gives that or says yes or no. A stated answer comes first."""
    letter, word = extract_choice(text, "AB"), extract_word(text, list(_LETTER_OF_WORD))
    if not word or (letter and (letter.stated or not word.stated)):
        return letter
    return Extracted(_LETTER_OF_WORD[word], word.rule, word.span, word.stated)
