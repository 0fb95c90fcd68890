"""What the benchmarks of checkable instructions share: their rows, and their four accuracies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, structs

from ...core.errors import ConfigError, suggestion
from ...core.grades import Grade, Row
from ...grading.ifeval import Checks, follows, follows_loosely
from ...openicl.icl_evaluator import SampleEvaluator
from .files import typed_rows

STRICT = ("Prompt-level-strict-accuracy", "Inst-level-strict-accuracy")
LOOSE = ("Prompt-level-loose-accuracy", "Inst-level-loose-accuracy")


class _Prompt(Struct):
    key: int | str
    prompt: str
    instruction_id_list: list[str]
    kwargs: list[dict[str, Any]]


def instruction_rows(file: Path, checks: Checks) -> Iterator[Row]:
    for row in typed_rows(file, _Prompt):
        row.kwargs = _without_nulls(row.kwargs)
        _check_instructions(row, checks, f"{file}, key {row.key}")
        yield {"prompt": row.prompt, "reference": structs.asdict(row)}


def _without_nulls(kwargs: list[Row]) -> list[Row]:
    """The hub, like any `datasets.Dataset`, gives each instruction every argument, the unused ones as null."""
    return [{name: value for name, value in given.items() if value is not None} for given in kwargs]


def _check_instructions(row: _Prompt, checks: Checks, where: str) -> None:
    if not row.instruction_id_list or len(row.kwargs) != len(row.instruction_id_list):
        raise ConfigError(f"{where} needs at least one instruction, and one entry in `kwargs` for each.")
    for instruction, arguments in zip(row.instruction_id_list, row.kwargs, strict=True):
        if instruction not in checks:
            raise ConfigError(f"{where}: no instruction `{instruction}`.{suggestion(instruction, checks)}")
        try:
            follows("A reply.", instruction, arguments, checks)
        except (TypeError, ValueError, AttributeError) as error:
            raise ConfigError(f"{where}: the `kwargs` of {instruction} do not fit: {error}.") from None


class InstructionEvaluator(SampleEvaluator):
    """A prompt is right when the reply follows all its instructions. The instruction level counts each of them."""

    checks: ClassVar[Checks]
    metrics = (*STRICT, *LOOSE)  # the leading one says whether a sample is right strictly or loosely

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        reply, names = str(answer), reference["instruction_id_list"]
        instructions = list(zip(names, _without_nulls(reference["kwargs"]), strict=True))
        strict = [follows(reply, *asked, self.checks) for asked in instructions]
        loose = [
            met or follows_loosely(reply, *asked, self.checks) for met, asked in zip(strict, instructions, strict=True)
        ]
        missed = [
            name for name, met in zip(names, strict if self.metrics[0] in STRICT else loose, strict=True) if not met
        ]
        return self._grade(strict, loose, f"not followed: {', '.join(missed)}" if missed else None)

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        none = [False] * len(reference["instruction_id_list"])
        return self._grade(none, none, None)

    def _grade(self, strict: Sequence[bool], loose: Sequence[bool], note: str | None) -> Grade:
        values = [value for met in (strict, loose) for value in (100.0 * all(met), 100 * sum(met) / len(met))]
        by_name = dict(zip((*STRICT, *LOOSE), values, strict=True))
        weights = dict.fromkeys(self.metrics[1::2], float(len(strict)))
        return Grade(bool(by_name[self.metrics[0]]), {name: by_name[name] for name in self.metrics}, weights, note)
