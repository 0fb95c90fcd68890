"""Grades the tool calls of one reply against those that its row expects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.grades import Grade, Row
from ...core.messages import tool_call_from_openai
from ...core.registry import ICL_EVALUATORS
from ...core.replies import Transcript
from ...core.tools import arguments_of, shown_calls
from ...grading.tool_calls import call_error, difference
from .icl_base_evaluator import TranscriptEvaluator

ANY_CALL = "any call"  # a reference that every valid call meets


@ICL_EVALUATORS.register_module()
class ToolCallEvaluator(TranscriptEvaluator):
    """The reference is a list of calls in OpenAI's form. An empty one means that no tool should be called.

    `schema_validity` and `malformed_arguments` are shares of the replies that have calls.
    """

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        calls, tools = transcript.last.message.tool_calls, row.get("tools") or []
        invalid = next(filter(None, (call_error(call, tools) for call in calls)), None)
        malformed = any(arguments_of(call) is None for call in calls)
        if reference == ANY_CALL:
            fault = invalid if calls else "made no call"
        else:
            fault = invalid or difference(calls, list(map(tool_call_from_openai, reference or ())), tools)
        if not calls and transcript.last.finish_reason == "length":
            fault = "it was cut off before any call"
        scores = {"accuracy": 0.0 if fault else 100.0}
        if calls:
            scores |= {"schema_validity": 0.0 if invalid else 100.0, "malformed_arguments": 100.0 if malformed else 0.0}
        trigger = (bool(calls), bool(reference))
        return Grade(
            not fault, scores, note=fault, answer=shown_calls(calls) or None, unparsed=malformed, pooled=trigger
        )

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return Grade(False, pooled=(False, bool(reference)))

    def pooled_metrics(self, pooled: Sequence[tuple[bool, bool]]) -> dict[str, float]:
        """F1 of calling any tool, against the rows that expect a call."""
        positives = sum(called + expected for called, expected in pooled)
        return {"trigger_f1": 200 * sum(map(all, pooled)) / positives} if positives else {}
