"""Tells a hung request from a slow one.

Silence counts only while the whole endpoint is silent, so waiting in a busy server's queue costs
nothing. The allowance is what the longest permitted reply would take at the speed seen so far.
"""

from __future__ import annotations

from ...core.replies import Reply, Timing

_LEAST_SECONDS = 30
_FIRST_REPLY_SECONDS = 600
_MID_STREAM_SECONDS = 300
_SLOWEST_TOKEN_SECONDS = 1.0
_ASSUMED_OUTPUT_LIMIT = 32_768
_LONGEST_SECONDS = 24 * 3600  # for a reply that trickles for ever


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

    def expired(self, timing: Timing, max_out_len: int | None, stalls: int, active: float, now: float) -> bool:
        """`active` is the endpoint's last sign of life. Each earlier stall of the sample doubles the wait."""
        if now - timing.sent > (self._timeout or _LONGEST_SECONDS):
            return True
        if self._timeout:
            return False
        tokens = max_out_len or _ASSUMED_OUTPUT_LIMIT
        allowed = _FIRST_REPLY_SECONDS + tokens * _SLOWEST_TOKEN_SECONDS
        if self._tokens:
            expected = max(4 * self._longest, 2 * tokens * self._seconds / self._tokens)
            allowed = min(allowed, _LEAST_SECONDS + expected)
        if timing.heard:
            allowed = min(allowed, _MID_STREAM_SECONDS)
        return bool(now - max(timing.sent, active) > allowed * 2**stalls)
