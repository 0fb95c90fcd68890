"""Tasks of lm-evaluation-harness. It supplies documents, prompts, filters and metrics; all the asking is ours."""

from .asking import LMEvalInferencer
from .dataset import LMEvalDataset
from .scoring import LMEvalEvaluator

__all__ = ["LMEvalDataset", "LMEvalEvaluator", "LMEvalInferencer"]
