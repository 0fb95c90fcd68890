"""LiveCodeBench's code generation (Jain et al. 2024, arXiv 2403.07974)."""

# ruff: noqa: F401
from .evaluator import LCBCodeGenerationEvaluator, livecodebench_official_postprocess, livecodebench_postprocess
from .other_scenarios import (
    LCBCodeExecutionDataset,
    LCBCodeExecutionEvaluator,
    LCBTestOutputEvaluator,
    LCBTestOutputPredictionDataset,
    TestOutputPromptConstants,
)
from .problems import CARD, LCBCodeGenerationDataset
