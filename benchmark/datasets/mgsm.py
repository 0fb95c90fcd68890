"""MGSM (Shi et al. 2022, arXiv 2210.03057): 250 problems of GSM8K, in eleven languages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.number import extract_number, number_value
from ..openicl.icl_evaluator import NumberEvaluator
from .base import Benchmark, Splits
from .utils.datasets import get_data_path
from .utils.files import text_lines, typed_rows

MGSM_LANGUAGES = ("bn", "de", "en", "es", "fr", "ja", "ru", "sw", "te", "th", "zh")
_DECIMAL_COMMA = ("de", "es", "fr", "ru")
_HEADING = re.compile(r"^[^:：\d]{1,40}[:：]\s*")  # "Question: " or "Step-by-Step Answer: ", in each language


class _Example(Struct):
    question: str
    answer: str
    answer_number: int


def _problems(file: Path) -> Iterator[Row]:
    """No cell is quoted: a quotation mark belongs to the question."""
    for number, line in enumerate(text_lines(file), 1):
        question, _, answer = line.rstrip().rpartition("\t")
        if question and (gold := number_value(answer)) is not None and gold.denominator == 1:
            yield {"question": question, "answer": str(gold)}
        elif line.strip():
            raise ConfigError(f"{file}, line {number}: expected a question, a tab and a whole number.")


def _examples(file: Path) -> Iterator[Row]:
    if not file.is_file():
        raise ConfigError(
            f"MGSM's worked examples are missing: there is no {file}. "
            "Fetch them with --download and an empty --data-dir, or use the zero-shot `mgsm`."
        )
    for example in typed_rows(file, _Example):
        question, reasoning = (_HEADING.sub("", text) for text in (example.question, example.answer))
        yield {"question": question, "reasoning": reasoning, "answer": str(example.answer_number)}


@LOAD_DATASET.register_module()
class MGSMSDataset(Benchmark):
    """`path` names one language's file, `mgsm_<language>.tsv`."""

    @staticmethod
    def read(path: str) -> Splits:
        place = Path(get_data_path(path, folder="mgsm"))
        file = place if place.is_file() else place / Path(path).name
        examples = file.parent / "train" / f"{file.stem.removeprefix('mgsm_')}.jsonl"
        return {"train": partial(_examples, examples), "test": partial(_problems, file)}

    def full_size(self) -> int | None:
        return 250 if self.reader.test_split == "test" else None


@TEXT_POSTPROCESSORS.register_module()
def mgsm_postprocess(text: str, lang: str = "en") -> str:
    return extract_number(text, decimal_comma=lang in _DECIMAL_COMMA)


@ICL_EVALUATORS.register_module()
class MGSM_Evaluator(NumberEvaluator):
    pass
