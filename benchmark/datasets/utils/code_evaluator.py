"""What the evaluators that run code share."""

from __future__ import annotations

from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.redaction import log
from ...grading.code import completions, defines, extract_function
from ...grading.extracted import Extracted
from ...grading.sandbox import Execution, Limits, Program, SandboxError, check_sandbox, run_program, stop_workers
from ...openicl.icl_evaluator import SampleEvaluator

LONGEST_CODE = 1_000_000  # characters


class CodeEvaluator(SampleEvaluator):
    """A subclass defines `check`. An instance holds only settings, so it can be pickled at any time."""

    metrics: tuple[str, ...] = ("pass@1",)
    slow = True
    needs_reference = False  # the row has the tests
    extract = staticmethod(extract_function)

    def __init__(self, timeout: float = 10, k: Any = None) -> None:
        """`k` is AISBench's. Here pass@k follows from the dataset's own `n` and `k`."""
        if not isinstance(timeout, (int, float)) or timeout <= 0:
            raise ConfigError(f"The evaluator's `timeout` must be a number of seconds above 0, not {timeout!r}.")
        self.limits, self._closed, self._last_failure = Limits(seconds=timeout), False, ""

    def prepare(self, options: Any) -> None:
        self._closed = False
        self.limits = structs.replace(
            self.limits,
            seconds=options.code_timeout or self.limits.seconds,
            megabytes=options.code_memory or self.limits.megabytes,
            isolated=not options.no_sandbox,
        )
        if options.no_sandbox:
            log.warning("--no-sandbox: model-written code can read and change your files.")
        check_sandbox(self.limits)

    def close(self) -> None:
        self._closed = True
        stop_workers()

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        """A config with no postprocessor, or with its own, hands over text that may still hold prose."""
        code = answer if isinstance(answer, Extracted) else self.extract(str(answer))
        if not code:
            return Grade(False, note="no code")
        if len(code) > LONGEST_CODE:
            return Grade(False, note=f"the code is longer than {LONGEST_CODE:,} characters")
        try:
            return self.check(code.encode(errors="replace").decode(), reference, row)
        except SandboxError as error:
            return self.failure(f"The sandbox failed: {error}.")

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        raise NotImplementedError

    def failure(self, note: str) -> Grade:
        """No decision. The cause is shown once, since it usually strikes many samples."""
        if not self._closed and note != self._last_failure:
            self._last_failure = note
            log.warning("%s", note)
        return Grade(failed=True, note=note)

    def run(self, program: Program, stdin: str = "") -> Execution:
        """A worker that broke is replaced once."""
        problem = SandboxError("the run has ended")
        for _ in range(2):
            if not self._closed:
                try:
                    return run_program(program, self.limits, stdin.encode(errors="replace"))
                except SandboxError as error:
                    problem = error
        raise problem


def function_program(prompt: str, name: str, code: str, tests: str) -> Program:
    """The prompt's imports and helpers are there, whether the reply is the whole function or only its body."""
    if defines(code, name) and code[0] not in " \t":
        return Program((code,), prelude=f"{prompt.rstrip()}\n    pass", tests=tests)
    return Program(completions(prompt, code), tests=tests)


def grade_of(execution: Execution, where: str = "") -> Grade:
    passed = execution.status == "finished"
    return Grade(passed, note=None if passed else where + execution.detail, timed_out=execution.status == "timeout")


def refuse_num_repeats(num_repeats: int) -> None:
    if num_repeats != 1:
        raise ConfigError(f"Write `n={num_repeats}` in place of `num_repeats`, or give --repeats {num_repeats}.")
