"""Grades by the authors' rules: every test must pass, each within its own time limit."""

from __future__ import annotations

import json
from decimal import Decimal
from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, TEXT_POSTPROCESSORS
from ...grading.code import between_last_fences, extract_program
from ...grading.extracted import published_rule
from ...grading.sandbox import Program
from ..utils.code_evaluator import CodeEvaluator, grade_of
from .cases import UnreadableTests, read_cases

# Like LeetCode, the authors' runner has these imported already. The order decides who owns a name such as `pow`.
_MODULES = (
    "string re datetime collections heapq bisect copy math random statistics itertools functools operator io sys json"
)
_PRELUDE = "\n".join(
    [
        *(f"from {module} import *" for module in f"{_MODULES} builtins typing".split()),
        *(f"import {module}" for module in _MODULES.split()),
        "sys.setrecursionlimit(50_000)",
        "getattr(sys, 'set_int_max_str_digits', int)(0)",
    ]
)
_SHOWN = 80  # characters of an output, in a note


@TEXT_POSTPROCESSORS.register_module()
def livecodebench_postprocess(text: str) -> str:
    return extract_program(text)


@TEXT_POSTPROCESSORS.register_module()
@published_rule(second_opinion=extract_program)
def livecodebench_official_postprocess(text: str) -> str:
    return between_last_fences(text)


@ICL_EVALUATORS.register_module()
class LCBCodeGenerationEvaluator(CodeEvaluator):
    extract = staticmethod(extract_program)

    def __init__(
        self,
        timeout: float = 6,
        num_process_evaluate: int | None = None,
        release_version: str | None = None,
        extractor_version: str | None = None,
        start_date: str | None = None,
        end_date: str | None = None,
    ) -> None:
        """AISBench's other keys are accepted. The runner sets the workers, and each row knows its own tests."""
        super().__init__(timeout)

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        try:
            for number, (function, case) in enumerate(read_cases(row), 1):
                execution = self.run(Program((code,), _PRELUDE, call=function), case.input)
                if execution.status != "finished":
                    return grade_of(execution, f"test {number}: ")
                given = execution.output.decode(errors="replace")
                if not (_same_value if function else _same_lines)(given, case.output):
                    shown = f"{given.strip()[:_SHOWN]!r}, where {case.output.strip()[:_SHOWN]!r} is right"
                    return Grade(False, note=f"test {number}: {shown}")
        except UnreadableTests as error:
            return self.failure(str(error))
        return Grade(True)


def _same_value(given: str, expected: str) -> bool:
    try:
        return bool(json.loads(given) == json.loads(expected))
    except (ValueError, RecursionError):
        return given == expected.strip()


def _same_lines(given: str, expected: str) -> bool:
    """Lines are equal but for the space around them, or hold equal numbers. There is no tolerance."""
    given, expected = given.strip(), expected.strip()
    if given == expected or given.count("\n") != expected.count("\n"):
        return given == expected
    pairs = zip(given.split("\n"), expected.split("\n"), strict=True)
    try:
        return all(ours.strip() == theirs.strip() or _numbers(ours) == _numbers(theirs) for ours, theirs in pairs)
    except ArithmeticError:
        return False


def _numbers(line: str) -> list[Decimal]:
    return list(map(Decimal, line.split()))
