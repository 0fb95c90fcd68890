"""Token counts, however a service writes them. An odd count must not cost the answer beside it."""

from __future__ import annotations

from typing import Any

from ...core.replies import Usage


def count(holder: Any, *path: str) -> int | None:
    """The whole number under these keys, also where it is written 10.0 or "10"."""
    for key in path:
        holder = holder.get(key) if isinstance(holder, dict) else None
    if holder is None or (type(holder) is int and 0 <= holder < 2**53):
        return holder
    try:
        number = int(float(holder))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < 2**53 else None


def openai_usage(given: Any) -> Usage:
    """Gemini and xAI leave thinking out of `completion_tokens`, though it is paid for. The total has it."""
    read, written = count(given, "prompt_tokens"), count(given, "completion_tokens")
    cached = count(given, "prompt_tokens_details", "cached_tokens")
    thought = count(given, "completion_tokens_details", "reasoning_tokens")
    total = count(given, "total_tokens")
    if read and total and total - read > (written or 0):
        if written is not None:
            thought = thought or total - read - written
        written = total - read
    return Usage(read, written, count(given, "prompt_cache_hit_tokens") if cached is None else cached, thought)
