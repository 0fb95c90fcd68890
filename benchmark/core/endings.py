"""The finish reasons that services give. Only those listed here make a reply fit to be graded."""

from __future__ import annotations

from .replies import STOP_BEFORE_LIMIT

REPETITION = "repetition"  # vLLM ends a reply that loops
_THEIR_WORDS = {
    "stop": (
        *("end_turn", "stop_sequence"),  # Anthropic
        *("eos_token", "eos"),  # TGI and MindIE; Together
    ),
    "tool_calls": ("function_call", "tool_use"),
    "length": (
        *("max_tokens", "model_context_window_exceeded"),  # Anthropic, Z.AI
        "model_length",  # Mistral
        REPETITION,
    ),
    STOP_BEFORE_LIMIT: (),
    "content_filter": (
        "refusal",  # Anthropic
        "sensitive",  # Z.AI
        *("safety", "recitation", "prohibited_content", "blocklist", "spii"),  # Gemini
    ),
}
_OURS = {word: ours for ours, theirs in _THEIR_WORDS.items() for word in (ours, *theirs)}


def known_ending(finish_reason: str) -> str | None:
    """Our word for a proper ending, a limit or a refusal. None stands for any other, which is a failure."""
    return _OURS.get(finish_reason) or _OURS.get(str(finish_reason).partition(":")[0].strip().lower())
