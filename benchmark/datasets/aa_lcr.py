"""AA-LCR: questions that need reasoning across about 100,000 tokens of documents, graded by a judge."""

from __future__ import annotations

import unicodedata
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import csv_rows
from .utils.llm_judge import LLMJudgeCorrectEvaluator, LLMJudgeDataset

_QUESTIONS, _ARCHIVE = "AA-LCR_Dataset.csv", "extracted_text/AA-LCR_extracted-text.zip"
# The benchmark's prompts, as in NVIDIA-NeMo/Skills@8b18f3992854, with our names for the placeholders.
_PROMPT = (
    "BEGIN INPUT DOCUMENTS\n\n{documents}\n\nEND INPUT DOCUMENTS\n\nAnswer the following question using the input "
    "documents provided above.\n\nSTART QUESTION\n\n{question}\n\nEND QUESTION\n"
)
JUDGE_PROMPT = (
    "Assess whether the following CANDIDATE ANSWER is CORRECT or INCORRECT. For the CANDIDATE ANSWER to be correct, it "
    "must be consistent with the OFFICIAL ANSWER.\n\nThe question, for reference only: {question}\n"
    "The OFFICIAL ANSWER: {answers}\nCANDIDATE ANSWER TO ASSESS: {model_answer}\n\n"
    "Reply only with CORRECT or INCORRECT."
)


def _save(saving: Download) -> None:
    saving.file(_QUESTIONS)
    saving.file(_ARCHIVE)


CARD = Card(
    folder="aa_lcr",
    paper="Artificial Analysis 2025, Long Context Reasoning",
    licence="Apache-2.0; the documents have their own",
    source=Hub("ArtificialAnalysis/AA-LCR"),
    modelscope=ModelScope("evalscope/AA-LCR"),
    sizes={"test": 100},
    files={"test": [_QUESTIONS]},
    save=_save,
    summary_rows=("aa_lcr-judge",),
)


def _key(path: str) -> str:
    """CATEGORY/SET/FILE. The archive has UTF-8 names that read as code page 437, and accents in two forms."""
    with suppress(UnicodeError):
        path = path.encode("cp437").decode()
    return unicodedata.normalize("NFC", "/".join(path.split("/")[-3:]))


@LOAD_DATASET.register_module()
class AALCRDataset(Benchmark):
    """The documents are in the benchmark's archive, or unpacked beside its questions."""

    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        places: dict[str, Path | zipfile.Path] = {_key(each.as_posix()): each for each in file.parent.rglob("*.txt")}
        for packed in filter(zipfile.is_zipfile, file.parent.rglob("*.zip")):
            archive = zipfile.ZipFile(packed)
            places |= {_key(name): zipfile.Path(archive, name) for name in archive.namelist() if "__MACOSX" not in name}

        @cache
        def document(name: str) -> str:
            if _key(name) not in places:
                raise ConfigError(f"{file.parent} has no document {name}. Put {Path(_ARCHIVE).name} there.")
            return places[_key(name)].read_text(encoding="utf-8")

        columns = ("document_category", "document_set_id", "question", "answer", "data_source_filenames")
        for row in csv_rows(file, *columns, "input_tokens"):
            folder, names = f"{row['document_category']}/{row['document_set_id']}", row["data_source_filenames"]
            texts = enumerate((document(f"{folder}/{name}") for name in names.split(";")), 1)
            documents = "\n\n".join(f"BEGIN DOCUMENT {n}:\n{text}\nEND DOCUMENT {n}" for n, text in texts)
            yield {
                "input": _PROMPT.format(documents=documents, question=row["question"]),
                "question": row["question"],
                "answers": row["answer"],
                "length_band": "to_96k" if int(row["input_tokens"]) <= 96_000 else "over_96k",
            }


AALCRJudgeEvaluator, AALCRJGDataset = LLMJudgeCorrectEvaluator, LLMJudgeDataset  # AISBench's names
