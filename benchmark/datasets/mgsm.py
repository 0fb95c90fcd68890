"""MGSM: problems of GSM8K, in eleven languages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.number import extract_number
from ..grading.numerals import number_value
from ..openicl.icl_evaluator import NumberEvaluator
from .base import Benchmark, Splits
from .card import Card
from .utils.download import SIMPLE_EVALS, Download, Hub, ModelScope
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


def _save(saving: Download) -> None:
    examples = Download(Hub("juletxara/mgsm"), saving.folder)
    for language in MGSM_LANGUAGES:
        saving.split("test", f"mgsm_{language}.tsv", CARD.sizes["test"])
        examples.write_lines(f"train/{language}.jsonl", examples.rows("train", language), 8)


def _save_from_tables(saving: Download) -> None:
    for language in MGSM_LANGUAGES:
        lines = [f"{row['question']}\t{row['answer_number']}\n" for row in saving.rows("test", language)]
        saving.check(language, len(lines), CARD.sizes["test"])
        (saving.folder / f"mgsm_{language}.tsv").write_text("".join(lines), encoding="utf-8")
        saving.write_lines(f"train/{language}.jsonl", saving.rows("train", language), 8)


CARD = Card(
    folder="mgsm",
    paper="Shi et al. 2022, arXiv 2210.03057",
    licence="CC BY 4.0",
    source=SIMPLE_EVALS,
    sizes={"test": 250},  # in each language
    save=_save,
    modelscope=ModelScope("evalscope/mgsm", save=_save_from_tables),
    proof="golds",
)


@LOAD_DATASET.register_module()
class MGSMSDataset(Benchmark):
    """`path` names one language's file, `mgsm_<language>.tsv`."""

    card = CARD

    @staticmethod
    def read(path: str) -> Splits:
        place = CARD.locate(path)
        file = place if place.is_file() else place / Path(path).name
        examples = file.parent / "train" / f"{file.stem.removeprefix('mgsm_')}.jsonl"
        return {"train": partial(_examples, examples), "test": partial(_problems, file)}


@TEXT_POSTPROCESSORS.register_module()
def mgsm_postprocess(text: str, lang: str = "en") -> str:
    return extract_number(text, decimal_comma=lang in _DECIMAL_COMMA)


@ICL_EVALUATORS.register_module()
class MGSM_Evaluator(NumberEvaluator):
    pass
