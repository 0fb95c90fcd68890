"""MathVision: competition problems that need their figure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from string import ascii_uppercase

from ..core.redaction import log
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.choice_or_value import ChoiceOrValueEvaluator
from .utils.download import Download, Hub, ModelScope
from .utils.files import json_lines
from .utils.pictured import pictured_records, save_pictured, worded
from .utils.shards import data_files

_MARK = re.compile(r"\s?<image\d+>")  # a question's figures are all in its one image


def _save(saving: Download) -> None:
    for split, size in CARD.sizes.items():
        save_pictured(saving, f"{split}.jsonl", saving.rows(split), size)


CARD = Card(
    folder="mathvision",
    paper="Wang et al. 2024, arXiv 2402.14804",
    licence="MIT",
    source=Hub("MathLLMs/MathVision"),
    modelscope=ModelScope("evalscope/MathVision"),
    sizes={"test": 3040, "testmini": 304},
    save=_save,
    proof="recorded run",
)


def _files(place: Path, split: str) -> list[Path]:
    """Parquet holds its images. A part of `testmini` in that form stands in where the authors' files lack theirs."""
    files = data_files(place, f"**/{split}[-.]*parquet", f"{split}.jsonl*", f"**/{split}*.parquet", f"{split}*.tsv")
    packed = sorted(place.glob("**/testmini*.parquet"))
    if packed and ".jsonl" in files[0].name:
        images = (place / str(row.get("decoded_image") or row.get("image")) for row in json_lines(files[0]))
        if missing := sum(not image.is_file() for image in images):
            log.warning("%s lacks %d of its images, so the questions of %s run instead.", files[0], missing, packed[0])
            return packed
    return files


@LOAD_DATASET.register_module()
class MathVisionDataset(Benchmark):
    """With `hide_bare_letters`, as the authors ask, options that are only the letters in the figure are not listed."""

    card = CARD

    @staticmethod
    def read(
        path: str,
        split: str = "test",
        subset_list: Sequence[str] | None = None,
        single_answer_cot_template: str = "{question}\n\n{choices}",
        open_prompt_template: str = "{question}",
        option_form: str = "{letter}) {option}",
        hide_bare_letters: bool = False,
    ) -> Splits:
        place, levels = CARD.locate(path), [name.lower() for name in subset_list or ()]

        def rows(name: str) -> Rows:
            for record in pictured_records(_files(place, name), "question", "answer"):
                row = {column: record.get(column) for column in ("id", "options", "images", "level", "subject")}
                row |= {"question": _MARK.sub("", record["question"]), "answer": str(record["answer"])}
                hidden = hide_bare_letters and ascii_uppercase.startswith("".join(record["options"]))
                prompt = open_prompt_template if hidden else single_answer_cot_template
                if not levels or f"level {row['level']}" in levels:
                    yield row | {"content": worded(row, prompt, open_prompt_template, option_form)}

        return {"test": partial(rows, split), "testmini": partial(rows, "testmini")}


MathVisionEvaluator = ChoiceOrValueEvaluator
