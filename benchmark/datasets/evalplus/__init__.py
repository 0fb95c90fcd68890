"""HumanEval+ and MBPP+: the same tasks, with about 80 and 35 times as many tests."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, LOAD_DATASET
from ...grading.sandbox import Program
from ..base import Benchmark, Rows
from ..card import Card
from ..utils.code_evaluator import CodeEvaluator, function_program, grade_of
from ..utils.download import Download, ModelScope, Web
from ..utils.files import text_lines

_TIMED_OUT = "TimeoutError: too slow"


def _card(config: str, name: str, version: str, size: int) -> Card:
    def save_copy(saving: Download) -> None:
        saving.split("test", f"{name.lower()}.jsonl", size)

    return Card(
        folder="evalplus",
        paper="Liu et al. 2023, arXiv 2305.01210",
        licence="Apache-2.0",
        source=Web(f"https://github.com/evalplus/{name.lower()}_release/releases/download/{version}"),
        sizes={"test": size},
        files={"test": [f"{name}.jsonl.gz", f"{name}.jsonl", f"{name.lower()}.jsonl"]},
        configs=(config,),
        summary_rows=(config,),
        modelscope=ModelScope(f"evalscope/{name.lower()}", save=save_copy),
        proof="recorded run" if config == "humaneval_plus" else "golds",
    )


HUMANEVAL_PLUS = _card("humaneval_plus", "HumanEvalPlus", "v0.1.10", 164)
MBPP_PLUS = _card("mbpp_plus", "MbppPlus", "v0.2.0", 378)


def _tasks(file: Path) -> Iterator[Row]:
    """The authors' releases have inputs, and a solution to compare with. The hubs' copies have a whole `test`."""
    for number, line in enumerate(text_lines(file), 1):
        if not line.strip():
            continue
        try:
            yield _row(json.loads(line), line)  # some inputs are Infinity, which stricter parsers refuse
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise ConfigError(f"{file}, line {number}: {error!r}. Use the benchmark's own file.") from None


def _row(task: Row, line: str) -> Row:
    prompt = task["prompt"]
    if "test_list" in task:  # as the release words it
        prompt = f'"""\n{prompt}\n{task["test_list"][0]}\n"""\n'
    row = {"task_id": str(task["task_id"]), "prompt": prompt, "code": prompt.strip()}
    if "plus_input" not in task:
        call = f"\ncheck({task['entry_point']})" if "entry_point" in task else ""
        return row | {"entry_point": task.get("entry_point", ""), "tests": task["test"] + call, "task": ""}
    if missing := {"base_input", "canonical_solution", "atol"} - task.keys():
        raise KeyError(min(missing))
    return row | {"entry_point": task["entry_point"], "tests": "", "task": line}


@LOAD_DATASET.register_module()
class HumanEvalPlusDataset(Benchmark):
    card = HUMANEVAL_PLUS

    @staticmethod
    def read(path: str) -> Rows:
        return _tasks(HUMANEVAL_PLUS.file(path))


@LOAD_DATASET.register_module()
class MBPPPlusDataset(Benchmark):
    card = MBPP_PLUS

    @staticmethod
    def read(path: str) -> Rows:
        return _tasks(MBPP_PLUS.file(path))


@cache
def _comparison() -> str:
    """Tests that define `compare`, in a namespace of its own, since solutions redefine such names as `sum`."""
    source = Path(__file__).with_name("comparison.py").read_text(encoding="utf-8")
    return f"exec({source!r}, _evalplus := {{}})\n"


@ICL_EVALUATORS.register_module()
class EvalPlusEvaluator(CodeEvaluator):
    """`timeout` is for a whole task, its canonical solution included. Each input has its own limit too."""

    def __init__(self, timeout: float = 120, k: Any = None) -> None:
        super().__init__(timeout, k)

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        tests = row["tests"] or f"{_comparison()}_evalplus['compare']({row['entry_point']})"
        if row["task_id"].startswith("HumanEval"):
            program = function_program(row["prompt"], row["entry_point"], code, tests)
        else:
            program = Program((code,), tests=tests)
        execution = self.run(program, row["task"])
        if execution.detail.startswith(_TIMED_OUT):
            return Grade(False, note=execution.detail, timed_out=True)
        return grade_of(execution)
