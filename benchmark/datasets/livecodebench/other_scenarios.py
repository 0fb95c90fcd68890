"""Names that AISBench's LiveCodeBench configs import without using. Their scenarios are not offered."""

from __future__ import annotations

from typing import Any

from ...core.errors import ConfigError
from ..base import BaseDataset


class _NotOffered(BaseDataset):
    def __init__(self, **keys: Any) -> None:
        raise ConfigError("Of LiveCodeBench's scenarios, only code generation is offered: use `livecodebench`.")


LCBCodeExecutionDataset = LCBCodeExecutionEvaluator = _NotOffered
LCBTestOutputPredictionDataset = LCBTestOutputEvaluator = TestOutputPromptConstants = _NotOffered
