"""Grades BFCL's rows: by their calls, by whether there is a call, or by what the calls did."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import Any

from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS
from ...core.replies import Transcript
from ...core.tools import shown_calls
from ...openicl.icl_evaluator import TranscriptEvaluator
from .calls import calls_in
from .checker import mismatch
from .functions import language_of
from .services import Services

_AISBENCH_NAMES = ["BFCLSingleTurnEvaluator", "BFCLRelevanceEvaluator", "BFCLMultiTurnEvaluator"]


@ICL_EVALUATORS.register_module(["BFCLEvaluator", *_AISBENCH_NAMES])
class BFCLEvaluator(TranscriptEvaluator):
    def __init__(self, category: str = "", is_fc_model: bool = True) -> None:
        """AISBench's keys are accepted and unused: the row and the transcript say both."""

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        state = transcript.state if isinstance(transcript.state, dict) else {}
        message, language = transcript.last.message, language_of(row["category"])
        in_text = state.get("calls_in_text", not message.tool_calls)
        if "involved_classes" in row:
            fault = _episode_fault(transcript, state.get("replies_per_turn", []), row, in_text)
            return Grade(not fault, note=fault)
        calls, shown = calls_in(message, in_text, language), shown_calls(message.tool_calls) or None
        # The makers pass a malformed call, and a reply that was cut off, where no call is wanted.
        if calls is None and not in_text:
            return Grade(False, note="the arguments are not a JSON object", answer=shown, unparsed=True)
        if "irrelevance" in row["category"]:
            finished = transcript.last.finish_reason != "length"
            return Grade(finished and not calls, note="made a call" if calls else None, answer=shown)
        if not calls:
            return Grade(False, note="made no call", unparsed=calls is None)
        if "relevance" in row["category"]:
            return Grade(True, answer=shown)
        fault = mismatch(calls, row["ground_truth"], row["function"], language, native=not in_text)
        return Grade(not fault, note=fault, answer=shown)


BFCLSingleTurnEvaluator = BFCLRelevanceEvaluator = BFCLMultiTurnEvaluator = BFCLEvaluator


def _episode_fault(transcript: Transcript, counts: list[int], row: Row, in_text: bool) -> str | None:
    """Plays the model's calls and the answer's on services of their own, and compares after each turn."""
    if len(counts) != len(row["ground_truth"]):
        return f"it ended after {len(counts)} of {len(row['ground_truth'])} turns"
    actual, wanted, replies = Services(row), Services(row), iter(transcript.replies)
    outputs: Counter[str] = Counter()
    for number, (count, answer) in enumerate(zip(counts, row["ground_truth"], strict=True), 1):
        calls = [call for reply in islice(replies, count) for call in calls_in(reply.message, in_text) or ()]
        outputs.update(map(actual.run, calls))
        needed = Counter(map(wanted.run_answer, answer))
        if not answer:
            continue
        if not calls:
            return f"turn {number}: made no call"
        if attribute := actual.difference(wanted):
            return f"turn {number}: {attribute} is not as expected"
        if missing := needed - outputs:
            return f"turn {number}: no call returned {next(iter(missing))[:100]}"
    return None
