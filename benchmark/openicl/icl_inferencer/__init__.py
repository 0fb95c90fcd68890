"""Inferencers turn a row into a question, and a question into a transcript."""

from ...core.reexport import reexport
from .icl_base_inferencer import BaseInferencer
from .icl_gen_inferencer import GenInferencer
from .icl_likelihood_inferencer import LLInferencer, PPLInferencer
from .icl_multiturn_inferencer import MultiTurnGenInferencer

__all__ = [
    "AgentInferencer",
    "BaseInferencer",
    "GenInferencer",
    "LLInferencer",
    "MultiTurnGenInferencer",
    "PPLInferencer",
]
__getattr__ = reexport(
    {
        "AgentInferencer": "openicl.icl_inferencer.icl_agent_inferencer",
        "BaseApiInferencer": "compat.inferencers",
        "BaseLocalInferencer": "compat.inferencers",
        "HaystackInferencer": "openicl.icl_inferencer.icl_haystack_inferencer",
        "MiddleCutInferencer": "openicl.icl_inferencer.icl_cutting_inferencer",
    }
)
