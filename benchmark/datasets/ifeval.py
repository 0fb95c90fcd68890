"""IFEval: prompts with instructions that a program can check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, structs

from ..core.errors import ConfigError, suggestion
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.ifeval import CHECKS, follows, follows_loosely
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows


class _Prompt(Struct):
    key: int | str
    prompt: str
    instruction_id_list: list[str]
    kwargs: list[dict[str, Any]]


CARD = Card(
    folder="ifeval",
    paper="Zhou et al. 2023, arXiv 2311.07911",
    licence="Apache-2.0",
    source=Hub("google/IFEval", splits={"test": "train"}),
    sizes={"test": 541},
    files={"test": ["input_data.jsonl"]},
    modelscope=ModelScope("opencompass/ifeval", splits={"test": "train"}),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class IFEvalDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        for row in typed_rows(file, _Prompt):
            row.kwargs = _without_nulls(row.kwargs)
            _check_instructions(row, f"{file}, key {row.key}")
            yield {"prompt": row.prompt, "reference": structs.asdict(row)}


def _without_nulls(kwargs: list[Row]) -> list[Row]:
    """The hub, like any `datasets.Dataset`, gives each instruction every argument, the unused ones as null."""
    return [{name: value for name, value in given.items() if value is not None} for given in kwargs]


def _check_instructions(row: _Prompt, where: str) -> None:
    if not row.instruction_id_list or len(row.kwargs) != len(row.instruction_id_list):
        raise ConfigError(f"{where} needs at least one instruction, and one entry in `kwargs` for each.")
    for instruction, arguments in zip(row.instruction_id_list, row.kwargs, strict=True):
        if instruction not in CHECKS:
            raise ConfigError(f"{where}: no instruction `{instruction}`.{suggestion(instruction, CHECKS)}")
        try:
            follows("A reply.", instruction, arguments)
        except (TypeError, ValueError, AttributeError) as error:
            raise ConfigError(f"{where}: the `kwargs` of {instruction} do not fit: {error}.") from None


@ICL_EVALUATORS.register_module()
class IFEvaluator(SampleEvaluator):
    """A prompt is right when the reply follows all its instructions. The instruction level counts each of them."""

    metrics = (
        "Prompt-level-strict-accuracy",
        "Inst-level-strict-accuracy",
        "Prompt-level-loose-accuracy",
        "Inst-level-loose-accuracy",
    )

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        reply, names = str(answer), reference["instruction_id_list"]
        instructions = list(zip(names, _without_nulls(reference["kwargs"]), strict=True))
        strict = [follows(reply, *instruction) for instruction in instructions]
        loose = [met or follows_loosely(reply, *asked) for met, asked in zip(strict, instructions, strict=True)]
        missed = [name for name, met in zip(names, strict, strict=True) if not met]
        return self._grade(strict, loose, f"not followed: {', '.join(missed)}" if missed else None)

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        none = [False] * len(reference["instruction_id_list"])
        return self._grade(none, none, None)

    def _grade(self, strict: Sequence[bool], loose: Sequence[bool], note: str | None) -> Grade:
        values = [value for met in (strict, loose) for value in (100.0 * all(met), 100 * sum(met) / len(met))]
        weights = dict.fromkeys(self.metrics[1::2], float(len(strict)))
        return Grade(all(strict), dict(zip(self.metrics, values, strict=True)), weights, note)
