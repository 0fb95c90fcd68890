"""HumanEval (Chen et al. 2021, arXiv 2107.03374)."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.code import completions, defines, extract_function
from ..grading.sandbox import Program
from .base import Benchmark, Rows
from .utils.code_evaluator import CodeEvaluator, grade_of, refuse_num_repeats
from .utils.datasets import get_data_path
from .utils.files import first_file, typed_rows

_FILES = ("HumanEval.jsonl.gz", "HumanEval.jsonl", "human-eval-v2-20210705.jsonl")


class _Task(Struct):
    task_id: str
    prompt: str
    entry_point: str
    test: str
    canonical_solution: str = ""


@LOAD_DATASET.register_module()
class HumanevalDataset(Benchmark):
    @staticmethod
    def read(path: str, num_repeats: int = 1, local_mode: bool = True) -> Rows:
        refuse_num_repeats(num_repeats)
        place = Path(get_data_path(path, folder="humaneval"))
        return map(structs.asdict, typed_rows(place if place.is_file() else first_file(place, *_FILES), _Task))

    def full_size(self) -> int | None:
        return 164


@TEXT_POSTPROCESSORS.register_module(["humaneval", "humaneval_postprocess", "humaneval_postprocess_v2"])
def humaneval_postprocess_v2(text: str) -> str:
    return extract_function(text)


@ICL_EVALUATORS.register_module()
class HumanEvalEvaluator(CodeEvaluator):
    """The prompt's imports and helpers are there, whether the reply is a whole function or only its body."""

    metrics = ("humaneval_pass@1",)

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        prompt, tests = row["prompt"], f"{row['test']}\ncheck({row['entry_point']})"
        if defines(code, row["entry_point"]) and code[0] not in " \t":
            return grade_of(self.run(Program((code,), prelude=f"{prompt.rstrip()}\n    pass", tests=tests)))
        return grade_of(self.run(Program(completions(prompt, code), tests=tests)))
