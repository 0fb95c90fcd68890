"""Tells a hung request from a slow one.

Silence counts only while the whole endpoint is silent, so waiting in a busy server's queue costs
nothing. The allowance is what the longest permitted reply would take at the speed seen so far, and
what reading the long prompts that are under way could take.
"""

from __future__ import annotations

from ...core.messages import Prompt, images_of, text_size
from ...core.replies import Reply, Timing
from ..estimates import ASSUMED_OUTPUT_LIMIT

_LEAST_SECONDS = 30
_FIRST_REPLY_SECONDS = 600
_MID_STREAM_SECONDS = 300
_SLOWEST_TOKEN_SECONDS = 1.0
_LONGEST_SECONDS = 24 * 3600  # for a reply that trickles for ever
_SLOWEST_PREFILL_SECONDS = 0.02  # for each token, as on a CPU
_SHORT_PROMPT = _LARGEST_IMAGE = 4096  # tokens
_FEWEST_CHARACTERS_PER_TOKEN = 2


def prefill_seconds(prompt: Prompt) -> float:
    """How long a server may stay silent over a long prompt, beyond the allowance of any request."""
    tokens = text_size(prompt) / _FEWEST_CHARACTERS_PER_TOKEN + len(images_of(prompt)) * _LARGEST_IMAGE
    return max(0, tokens - _SHORT_PROMPT) * _SLOWEST_PREFILL_SECONDS


class Deadlines:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._longest = 0.0
        self._seconds = self._tokens = 0.0

    def replied(self, reply: Reply, latency: float) -> None:
        self._longest = max(self._longest, latency)
        self._seconds += latency
        self._tokens += reply.estimated_tokens or 1

    def looks_stalled(self, timing: Timing, now: float) -> bool:
        """For the progress display: silent for far longer than any reply has taken."""
        return now - (timing.heard or timing.sent) > (max(10, 2 * self._longest) if self._tokens else 120)

    def expired(
        self, timing: Timing, max_out_len: int | None, stalls: int, active: float, now: float, prefill: float = 0
    ) -> bool:
        """`active` is the endpoint's last sign of life. Each earlier stall of the sample doubles the wait."""
        if now - timing.sent > (self._timeout or _LONGEST_SECONDS):
            return True
        if self._timeout:
            return False
        tokens = max_out_len or ASSUMED_OUTPUT_LIMIT
        allowed = _FIRST_REPLY_SECONDS + tokens * _SLOWEST_TOKEN_SECONDS
        if self._tokens:
            expected = max(4 * self._longest, 2 * tokens * self._seconds / self._tokens)
            allowed = min(allowed, _LEAST_SECONDS + expected)
        if timing.heard:
            allowed = min(allowed, _MID_STREAM_SECONDS)
        return bool(now - max(timing.sent, active) > (allowed + prefill) * 2**stalls)
