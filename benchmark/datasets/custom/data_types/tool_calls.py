"""Rows that offer tools, and expect certain calls or none."""

from __future__ import annotations

from typing import Any, ClassVar

from ....openicl.icl_evaluator import ToolCallEvaluator
from ....openicl.icl_evaluator.tool_call_evaluator import ANY_CALL
from ..records import as_text
from ..tool_cells import expected_calls
from .base import DataType, Parsed, Settings


class ToolCalls(DataType):
    template = "{question}"
    eval_cfg: ClassVar[dict[str, Any]] = {"evaluator": ToolCallEvaluator}

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        """With an `answer` column of text, the text is graded."""
        return bool(first.row.get("tools")) and ("tool_calls" in first.row or first.layout.answer is None)

    def reference(self, parsed: Parsed) -> Any:
        row = parsed.row
        given = row.get("tool_calls") if "tool_calls" in row or parsed.layout.answer is None else parsed.answer
        calls = expected_calls(given, row.get("tools") or [])
        wants_a_call = as_text(row.get("should_call_tool")).strip().lower() in ("true", "1", "yes")
        return ANY_CALL if wants_a_call and not calls else calls
