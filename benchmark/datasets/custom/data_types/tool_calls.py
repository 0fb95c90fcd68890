"""Rows that offer tools, and expect certain calls or none."""

from __future__ import annotations

from typing import Any, ClassVar

from ....openicl.icl_evaluator import ToolCallEvaluator
from ....openicl.icl_evaluator.tool_call_evaluator import ANY_CALL
from ..cells import RowError
from ..records import as_text
from ..tool_cells import expected_calls, holds_calls
from .base import DataType, Parsed, Settings


class ToolCalls(DataType):
    template = "{question}"
    eval_cfg: ClassVar[dict[str, Any]] = {"evaluator": ToolCallEvaluator}

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        """With an `answer` column of text, the text is graded."""
        tools, has_calls = first.row.get("tools") or [], "tool_calls" in first.row
        if first.layout.answer is None:
            return bool(tools) or (has_calls and "tools" in first.row)
        return bool(tools) and (has_calls or first.answer == [] or holds_calls(first.answer, tools))

    def reference(self, parsed: Parsed) -> Any:
        row = parsed.row
        given = row.get("tool_calls") if "tool_calls" in row or parsed.layout.answer is None else parsed.answer
        calls = expected_calls(given, row.get("tools") or [])
        if given is None and "tool_calls" not in row:
            _refuse_unread_calls(parsed)
        wants_a_call = as_text(row.get("should_call_tool")).strip().lower() in ("true", "1", "yes")
        return ANY_CALL if wants_a_call and not calls else calls


def _refuse_unread_calls(parsed: Parsed) -> None:
    """Else the row would expect no call, and the right one would count as wrong."""
    for name, _ in parsed.layout.others:
        if holds_calls(parsed.row[name], parsed.row.get("tools") or []):
            fix = f"Give --custom-dataset-columns tool_calls={name}; or, if no call is right, an empty `tool_calls`."
            raise RowError(f"it has no `tool_calls`, but `{name}` holds a call. {fix}")
