"""The Berkeley Function Calling Leaderboard: version 4, and version 3 for AISBench's configs."""

# ruff: noqa: F401
from .data import BFCL_CATEGORIES, BFCL_V3_CATEGORIES, CARD, V3_CARD, BFCLDataset, BFCLV4Dataset
from .evaluators import BFCLEvaluator, BFCLMultiTurnEvaluator, BFCLRelevanceEvaluator, BFCLSingleTurnEvaluator
from .inferencer import BFCLInferencer, BFCLV3FunctionCallInferencer
