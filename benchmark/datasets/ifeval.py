"""IFEval: prompts with instructions that a program can check."""

from __future__ import annotations

from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.ifeval import CHECKS
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Hub, ModelScope
from .utils.instructions import InstructionEvaluator, instruction_rows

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
        return instruction_rows(CARD.file(path), CHECKS)


@ICL_EVALUATORS.register_module()
class IFEvaluator(InstructionEvaluator):
    checks = CHECKS
