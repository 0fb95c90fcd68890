"""HumanEval: Python functions to write from their docstrings."""

from __future__ import annotations

from typing import Any

from msgspec import Struct, structs

from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.code import extract_function
from .base import Benchmark, Rows
from .card import Card
from .utils.code_evaluator import CodeEvaluator, function_program, grade_of, refuse_num_repeats
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows


class _Task(Struct):
    task_id: str
    prompt: str
    entry_point: str
    test: str
    canonical_solution: str = ""


CARD = Card(
    folder="humaneval",
    paper="Chen et al. 2021, arXiv 2107.03374",
    licence="MIT",
    source=Hub("openai/openai_humaneval"),
    sizes={"test": 164},
    files={"test": ["HumanEval.jsonl.gz", "HumanEval.jsonl", "human-eval-v2-20210705.jsonl"]},
    summary_rows=("openai_humaneval",),
    modelscope=ModelScope("opencompass/humaneval", "openai_humaneval"),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class HumanevalDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, num_repeats: int = 1, local_mode: bool = True) -> Rows:
        refuse_num_repeats(num_repeats)
        return map(structs.asdict, typed_rows(CARD.file(path), _Task))


@TEXT_POSTPROCESSORS.register_module(["humaneval", "humaneval_postprocess", "humaneval_postprocess_v2"])
def humaneval_postprocess_v2(text: str) -> str:
    return extract_function(text)


@ICL_EVALUATORS.register_module()
class HumanEvalEvaluator(CodeEvaluator):
    metrics = ("humaneval_pass@1",)

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        tests = f"{row['test']}\ncheck({row['entry_point']})"
        return grade_of(self.run(function_program(row["prompt"], row["entry_point"], code, tests)))
