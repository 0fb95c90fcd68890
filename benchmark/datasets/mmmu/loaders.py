"""The questions of MMMU and MMMU-Pro. `content` is a question's whole text, in which `<image N>` marks an image."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.registry import LOAD_DATASET
from ..base import Benchmark, Rows, Splits
from ..card import Card
from ..utils.choices import lettered
from ..utils.download import Download, Hub, ModelScope
from ..utils.pictured import pictured_records, save_pictured, worded
from ..utils.shards import data_files

_SUBJECTS = """Accounting Agriculture Architecture_and_Engineering Art Art_Theory Basic_Medical_Science Biology
Chemistry Clinical_Medicine Computer_Science Design Diagnostics_and_Laboratory_Medicine Economics Electronics
Energy_and_Power Finance Geography History Literature Manage Marketing Materials Math Mechanical_Engineering Music
Pharmacy Physics Psychology Public_Health Sociology"""
_MARK = re.compile(r"<image\s+(\d+)>")
_SUBJECT_IN_ID = re.compile(r"[a-z]+_(.+)_\d+")
_DECIMALS = 2  # the authors compare numbers to this many
# AISBench's words, for its configs, which give `is_cot` and no `instruction`.
_DIRECTLY = "Answer directly with the option letter from the given choices. "
_STEP_BY_STEP = (
    "The last line of your response should be of the following format: 'Answer: $LETTER' (without quotes) "
    "where LETTER is one of the options. Think step by step before answering. "
)


def _save(saving: Download) -> None:
    saving.prefetch(["validation"], _SUBJECTS.split())
    rows = (row for subject in _SUBJECTS.split() for row in saving.rows("validation", subject))
    save_pictured(saving, "validation.jsonl", rows, MMMU_CARD.sizes["validation"])


def _save_pro(saving: Download) -> None:
    for name, config in (("standard10", "standard (10 options)"), ("vision", "vision")):
        save_pictured(saving, f"{name}.jsonl", saving.rows("test", config), MMMU_PRO_CARD.sizes["test"])


MMMU_CARD = Card(
    folder="mmmu",
    paper="Yue et al. 2023, arXiv 2311.16502",
    licence="Apache-2.0",
    source=Hub("MMMU/MMMU"),
    modelscope=ModelScope("AI-ModelScope/MMMU"),
    sizes={"validation": 900},
    aliases={"test": "validation"},
    save=_save,
    proof="recorded run",
)
MMMU_PRO_CARD = Card(
    folder="mmmu_pro",
    paper="Yue et al. 2024, arXiv 2409.02813",
    licence="Apache-2.0",
    source=Hub("MMMU/MMMU_Pro"),
    modelscope=ModelScope("AI-ModelScope/MMMU_Pro"),
    sizes={"test": 1730},
    save=_save_pro,
    configs=("mmmu_pro", "mmmu_pro_vision"),
    summary_rows=("mmmu_pro", "mmmu_pro_vision"),
    proof="recorded run",
)


def _question(record: Row) -> Row:
    in_id = _SUBJECT_IN_ID.fullmatch(str(record.get("id")))
    subject = record.get("subject") or record.get("category") or (in_id and in_id[1])
    kept = {name: record.get(name, "") for name in ("id", "question", "options", "images", "answer")}
    # AISBench's configs tell questions apart by `image`.
    return kept | {"image": record["images"][-1], "subject": subject, "precision": _DECIMALS}


@LOAD_DATASET.register_module()
class MMMUDataset(Benchmark):
    card = MMMU_CARD

    @staticmethod
    def read(
        path: str,
        split: str = "validation",
        subset_list: Sequence[str] | None = None,
        mult_choice_prompt: str = "{question}\n{choices}",
        open_prompt: str = "{question}",
        option_form: str = "{letter}) {option}",
    ) -> Splits:
        place = MMMU_CARD.locate(path)

        def rows(name: str) -> Rows:
            files = data_files(place, f"**/{name}*.parquet", f"**/{name}*.jsonl*")
            for row in map(_question, pictured_records(files, "question", "answer")):
                if row["answer"] == "?":
                    raise ConfigError(f"The split `{name}` in {place} has no answers. Use the validation split.")
                if not subset_list or row["subject"] in subset_list:
                    yield row | {"content": worded(row, mult_choice_prompt, open_prompt, option_form)}

        return {"test": partial(rows, split), "validation": partial(rows, "validation"), "dev": partial(rows, "dev")}


@LOAD_DATASET.register_module()
class MMMUProOptions10Dataset(Benchmark):
    """With `plain_marks`, as the authors ask: each mark reads `<image>`, and `images` are in the marks' order."""

    card = MMMU_PRO_CARD

    @staticmethod
    def read(path: str, instruction: str = "", plain_marks: bool = False, is_cot: bool = False) -> Rows:
        patterns = ("standard*10*.parquet", "standard*10*/**/*.parquet", "standard*10*.jsonl*", "MMMU_Pro_10c.tsv")
        files = data_files(MMMU_PRO_CARD.locate(path), *patterns)
        for row in map(_question, pictured_records(files, "question", "answer")):
            options, images = lettered(row["options"]), row["images"]
            if instruction:
                content = f"{row['question']}\n{options}\n{instruction}"
            else:
                asked = f"Answer the following multiple-choice question. {_STEP_BY_STEP}" if is_cot else _DIRECTLY
                content = f"Question: {row['question']}\nOptions:\n{options}\n{asked}"
            if plain_marks:
                marked = [images[number - 1] for number in map(int, _MARK.findall(content)) if number <= len(images)]
                content, images = _MARK.sub("<image>", content), marked or images
            yield row | {"content": content, "images": images}


@LOAD_DATASET.register_module()
class MMMUProVisionDataset(Benchmark):
    """The question and its options are in the image."""

    card = MMMU_PRO_CARD

    @staticmethod
    def read(path: str, instruction: str = "", is_cot: bool = False) -> Rows:
        patterns = ("vision*.parquet", "vision/**/*.parquet", "vision*.jsonl*", "MMMU_Pro_V.tsv")
        files = data_files(MMMU_PRO_CARD.locate(path), *patterns)
        asked = f"Answer the following multiple-choice question in the image. {_STEP_BY_STEP if is_cot else _DIRECTLY}"
        return (_question(record) | {"content": instruction or asked} for record in pictured_records(files, "answer"))
