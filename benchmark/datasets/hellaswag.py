"""HellaSwag: the likeliest ending of an everyday scene."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows

_MARKUP = re.compile(r"\[[^\[\]\n]*\]")


class _Line(Struct):
    """The authors' columns, or the last three, which are AISBench's."""

    activity_label: str = ""
    ctx_a: str = ""
    ctx_b: str = ""
    endings: list[str] = []
    label: int | str = ""
    query: str = ""
    choices: list[str] = []
    gold: int | str = ""


def _without_markup(text: str) -> str:
    """WikiHow's tags go as in lm-evaluation-harness. AISBench's file comes that way, so every source agrees."""
    return _MARKUP.sub("", text.strip().replace(" [title]", ". ")).replace("  ", " ")


def _rows(file: Path, with_activity: bool = False, numbered: bool = False) -> Rows:
    for line in typed_rows(file, _Line):
        query, endings, gold = line.query, line.choices, line.gold
        if line.ctx_a:
            query = _without_markup(f"{line.activity_label}: {line.ctx_a} {line.ctx_b.capitalize()}")
            endings, gold = [_without_markup(ending) for ending in line.endings], line.label
        if not query or len(endings) != 4:
            raise ConfigError(f"{file} has a row without `ctx_a` and four `endings`. Use the benchmark's own file.")
        letter, options = checked_letter(gold, "0123", file), dict(zip("ABCD", endings, strict=True))
        context = query if with_activity else query.split(": ", 1)[-1]
        yield {"query": query, "ctx": context, **options, "label": int(gold) if numbered else letter}


CARD = Card(
    folder="hellaswag",
    paper="Zellers et al. 2019, arXiv 1905.07830",
    licence="MIT",
    source=Hub("Rowan/hellaswag"),
    sizes={"train": 39905, "validation": 10042},
    files={
        "train": ["train.jsonl", "hellaswag_train.jsonl", "hellaswag_train_sampled25.jsonl"],
        "validation": ["validation.jsonl", "hellaswag_val.jsonl", "hellaswag.jsonl"],
    },
    aliases={"test": "validation"},
    modelscope=ModelScope("evalscope/hellaswag"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class HellaswagDataset(Benchmark):
    """`query` is the activity and the context, `ctx` the context alone. `label` is 0 to 3."""

    card = CARD

    rows: Any = staticmethod(partial(_rows, numbered=True))


@LOAD_DATASET.register_module()
class HellaswagDataset_V2(HellaswagDataset):
    """`label` is A to D."""

    rows = staticmethod(_rows)


@LOAD_DATASET.register_module()
class HellaswagDatasetwithICE(HellaswagDataset):
    """`label` is A to D, and `ctx` begins with the activity."""

    rows = staticmethod(partial(_rows, with_activity=True))
