"""MMLU-Pro: hard questions with up to ten options."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache, partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from msgspec import Struct

from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted, published_rule
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.choices import checked_letter, lettered
from .utils.download import Hub, ModelScope
from .utils.files import absent_subset, typed_rows

# category -> its test rows
MMLU_PRO_CATEGORIES = {
    "math": 1351,
    "physics": 1299,
    "chemistry": 1132,
    "law": 1101,
    "engineering": 969,
    "other": 924,
    "economics": 844,
    "health": 818,
    "psychology": 798,
    "business": 789,
    "biology": 717,
    "philosophy": 499,
    "computer science": 410,
    "history": 381,
}
_LETTERS = "ABCDEFGHIJ"
_CUE = "A: Let's think step by step."
REVISION = 2
# The patterns of the authors' scripts (TIGER-AI-Lab/MMLU-Pro).
_OFFICIAL_PATTERNS = (re.compile(r"answer is \(?([A-J])\)?"), re.compile(r"(?m)^.*[aA]nswer:\s*([A-J])"))


class _Line(Struct):
    question: str
    options: list[str]
    answer: str
    category: str
    cot_content: str | None = None


@lru_cache(maxsize=2)
def _by_category(file: Path, _version: tuple[int, int]) -> dict[str, list[_Line]]:
    """Fourteen entries share one file, which is read once."""
    lines = defaultdict(list)
    for line in typed_rows(file, _Line):
        lines[line.category].append(line)
    return dict(lines)


def _rows(file: Path, category: str) -> Rows:
    lines = _by_category(file, (file.stat().st_mtime_ns, file.stat().st_size))
    if lines and category not in lines:
        raise absent_subset(f"{file} has no `{category}` rows", lines)
    for line in lines.get(category, []):
        options = [option for option in line.options if option != "N/A"]  # padding, in the validation split
        letter = checked_letter(line.answer, ascii_uppercase[: len(options)], file)
        yield {
            "question": line.question,
            "options": options,
            "options_str": lettered(options),
            "cot_content": (line.cot_content or "").removeprefix(_CUE).strip(),
            "category": category,
            "answer": letter,
            "answer_string": f"{letter}. {options[ascii_uppercase.index(letter)]}\n",
        }


CARD = Card(
    folder="mmlu_pro",
    paper="Wang et al. 2024, arXiv 2406.01574",
    licence="MIT",
    source=Hub("TIGER-Lab/MMLU-Pro"),
    sizes={"test": sum(MMLU_PRO_CATEGORIES.values())},
    files={
        split: [f"{split}.jsonl", f"{split}-00000-of-00001.parquet", f"data/{split}-00000-of-00001.parquet"]
        for split in ("validation", "test")
    },
    summary_rows=("mmlu_pro-weighted",),
    modelscope=ModelScope("TIGER-Lab/MMLU-Pro"),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class MMLUProDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, category: str) -> Splits:
        return CARD.splits(path, partial(_rows, category=category), examples="validation")

    def full_size(self) -> int | None:
        return MMLU_PRO_CATEGORIES.get(self.keys["category"]) if self.reader.test_split == "test" else None


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=partial(extract_choice, options=_LETTERS))
def mmlu_pro_official_postprocess(text: str) -> str:
    """Where neither matches, the scripts go on to any last capital from A to J, then to chance. We never guess."""
    match = next(filter(None, (pattern.search(text) for pattern in _OFFICIAL_PATTERNS)), None)
    return Extracted(match[1], "MMLU-Pro pattern", match.span(1)) if match else Extracted("")


@ICL_EVALUATORS.register_module()
class MMLUProBaseEvaluator(SampleEvaluator):
    """For references such as "B. Paris". The reply's first line names the option, by its letter or its text."""

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        letter, _, option = reference.strip().partition(". ")
        line = answer.strip().partition("\n")[0].strip()
        chosen = extract_choice(line, _LETTERS) or extract_choice(answer, _LETTERS)
        return Grade(line in (option, reference.strip()) or chosen == letter)
