"""Evaluators decide what answers are worth."""

from .icl_base_evaluator import BaseEvaluator, SampleEvaluator, TranscriptEvaluator
from .icl_match_evaluator import AccEvaluator, AccwithDetailsEvaluator, MccEvaluator, NumberEvaluator
from .icl_text_evaluator import (
    BleuEvaluator,
    EDAccEvaluator,
    EMEvaluator,
    F1Evaluator,
    JiebaRougeEvaluator,
    RougeEvaluator,
    SquadEvaluator,
)
from .math_evaluator import MATHEvaluator
from .tool_call_evaluator import ToolCallEvaluator

__all__ = [
    "AccEvaluator",
    "AccwithDetailsEvaluator",
    "BaseEvaluator",
    "BleuEvaluator",
    "EDAccEvaluator",
    "EMEvaluator",
    "F1Evaluator",
    "JiebaRougeEvaluator",
    "MATHEvaluator",
    "MccEvaluator",
    "NumberEvaluator",
    "RougeEvaluator",
    "SampleEvaluator",
    "SquadEvaluator",
    "ToolCallEvaluator",
    "TranscriptEvaluator",
]
