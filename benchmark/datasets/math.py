"""MATH, and its subset MATH-500."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.maths_answer import extract_maths, gold_expression
from ..openicl.icl_evaluator import MATHEvaluator
from .base import Benchmark
from .card import Card
from .utils.datasets import get_data_path
from .utils.download import Hub, ModelScope
from .utils.files import first_file, json_document, typed_rows

__all__ = ["MATHDataset", "MATHEvaluator", "math_postprocess", "math_postprocess_v2"]

# AISBench's two files, then the hub's.
_MATH_500 = ("test_prm800k_500.json", "test_prm800k_500.jsonl", "test.jsonl")


class _Problem(Struct):
    problem: str
    solution: str = ""
    answer: str | int | float | None = None
    subject: str = ""
    type: str = ""  # the subject, in the authors' files
    level: str | int | float | None = None


CARD = Card(
    folder="math500",
    paper="Hendrycks et al. 2021, arXiv 2103.03874; the subset of Lightman et al. 2023, arXiv 2305.20050",
    licence="MIT",
    source=Hub("HuggingFaceH4/MATH-500"),
    sizes={"test": 500},
    files={"test": ["test.jsonl"]},
    summary_rows=("math_prm800k_500",),
    modelscope=ModelScope("AI-ModelScope/MATH-500"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class MATHDataset(Benchmark):
    """As in AISBench, `solution` is the final answer. The worked solution is `reasoning`."""

    card = CARD

    @staticmethod
    def read(path: str, file_name: str = _MATH_500[0]) -> Iterator[Row]:
        is_subset = file_name in _MATH_500
        file = CARD.locate(path) if is_subset else Path(get_data_path(path))
        if not file.is_file():
            file = first_file(file, *dict.fromkeys((file_name, *(_MATH_500 if is_subset else ()))))
        as_document = file.suffix == ".json"
        problems = json_document(file, dict[str, _Problem]).values() if as_document else typed_rows(file, _Problem)
        for number, problem in enumerate(problems, 1):
            if not (gold := gold_expression(problem.solution if problem.answer is None else problem.answer)):
                raise ConfigError(f"{file}, row {number} has no `answer` and no `solution`.")
            yield {
                "problem": problem.problem,
                "solution": str(gold),
                "reasoning": problem.solution,
                "subject": problem.subject or problem.type,
                "level": str(problem.level or "").removeprefix("Level ").removesuffix(".0"),
            }

    def full_size(self) -> int | None:
        return CARD.sizes["test"] if self.keys.get("file_name", _MATH_500[0]) in _MATH_500 else None


@TEXT_POSTPROCESSORS.register_module(["math_postprocess_v2", "math_postprocess"])
def math_postprocess_v2(text: str) -> str:
    return extract_maths(text)


math_postprocess = math_postprocess_v2
