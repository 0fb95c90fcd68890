"""`batch_size="auto"`: finds how many requests a server really serves at once.

A reply's latency, set against the least that a reply of its length has taken, tells how much of it
was spent waiting. By Little's law that gives the number being served. The limit is a multiple of
that number, so it grows until a queue forms, and the server always has its next request at hand.
"""

from __future__ import annotations

from ...core.replies import Reply

START = 48
_LEAST_FOR_A_QUEUE = 32  # uneven latency looks like a queue; only refusals push the limit lower
# A flaky service refuses some requests at any load. Only a larger share, or a Retry-After, pushes the limit lower.
_LEAST_WHEN_FLAKY, _FLAKY_SHARE, _SHARE_MEMORY = 16, 1 / 3, 31 / 32
_MOST = 2048
_HEADROOM = 2.5
_REPLIES_PER_ESTIMATE = 16
_REPLIES_PER_STEP, _NO_QUEUE = 8, 0.8  # at the start; the share of their time that replies then spend being served
_INPUT_TOKENS_PER_OUTPUT_TOKEN = 50  # of equal cost, roughly
_SILENT_SECONDS, _MOST_WHILE_SILENT = 10, 384


class Capacity:
    def __init__(self, now: float) -> None:
        self._wanted = float(START)
        self._ceiling = float(_MOST)  # lowered by refusals
        self._fastest: dict[int, tuple[float, float]] = {}  # size class -> latency, size
        self._recent: list[tuple[int, float, float]] = []  # in flight when sent, latency, size
        self._served = self._latency = self._proved = 0.0
        self._silent_since: float | None = now
        self._last_cut = self._refused_share = 0.0
        self._served_since_cut = self._rising = True

    @property
    def limit(self) -> int:
        return max(1, int(min(self._wanted, self._ceiling)))

    def replied(self, reply: Reply, latency: float, in_flight: int) -> None:
        self._silent_since, self._served_since_cut = None, True
        self._refused_share *= _SHARE_MEMORY
        if self._ceiling < _MOST:
            self._ceiling += 0.2
        if in_flight <= self._proved:
            return  # it was sent before the last rise, and says nothing of the new limit
        size = max(1.0, reply.estimated_tokens + (reply.usage.input_tokens or 0) / _INPUT_TOKENS_PER_OUTPUT_TOKEN)
        self._recent.append((in_flight, latency, size))
        if len(self._recent) >= (_REPLIES_PER_STEP if self._rising else _REPLIES_PER_ESTIMATE):
            self._estimate()

    def _estimate(self) -> None:
        for _, latency, size in self._recent:
            best = self._fastest.get(size_class := int(size * size).bit_length())
            if not best or latency / size < best[0] / best[1]:
                self._fastest[size_class] = (latency, size)
        # A longer reply takes no less time, and no more time for each token.
        fastest = self._fastest.values()
        each_served = [
            in_flight * min(least * max(1.0, size / its_size) for least, its_size in fastest)
            for in_flight, _, size in self._recent
        ]
        if self._rising:
            self._rise(each_served)
            return
        served, self._proved = sum(each_served), 0
        memory = 1 - _REPLIES_PER_ESTIMATE / max(self.limit / 2, 2 * _REPLIES_PER_ESTIMATE)
        self._served = self._served * memory + served
        self._latency = self._latency * memory + sum(latency for _, latency, _ in self._recent)
        self._wanted = min(_MOST, max(_LEAST_FOR_A_QUEUE, _HEADROOM * self._served / (self._latency or 1)))
        self._recent.clear()

    def _rise(self, each_served: list[float]) -> None:
        """Until a queue shows, a reply that did not wait proves room for all that were sent before it.

        A mean would count the first requests, which had few before them, and leave the server idle for several rounds.
        """
        unhindered = sum(in_flight * latency for in_flight, latency, _ in self._recent)
        self._rising = sum(each_served) >= _NO_QUEUE * unhindered and self._ceiling >= _MOST
        if self._rising:
            shown = max(
                served / (latency or 1) for served, (_, latency, _) in zip(each_served, self._recent, strict=True)
            )
            self._wanted = min(_MOST, max(self._wanted, _HEADROOM * shown))
            self._proved = min(shown, self._wanted / _HEADROOM)
            self._recent.clear()

    def refused(self, sent: float, now: float, oldest_in_flight: float | None, asked_to_wait: bool) -> None:
        """A 429 or 503. One burst cuts once, and a server that serves nobody is not short of room."""
        serving = self._served_since_cut or (oldest_in_flight or now) < self._last_cut
        self._refused_share = 1 - (1 - self._refused_share) * _SHARE_MEMORY
        if sent > self._last_cut and serving:
            least = 1 if asked_to_wait or self._refused_share > _FLAKY_SHARE else min(self.limit, _LEAST_WHEN_FLAKY)
            self._proved = 0
            self._ceiling, self._last_cut, self._served_since_cut = max(least, self.limit * 0.7), now, False

    def tick(self, now: float, in_flight: int, streaming: int) -> None:
        """Long replies give no evidence for minutes, and the server should not idle meanwhile."""
        if self._silent_since is None:
            return
        if in_flight < self._wanted / 2 or 0 < streaming < in_flight / 2:
            self._silent_since = now  # the server refuses requests, or its streams show a queue
        elif now - self._silent_since > _SILENT_SECONDS:
            self._wanted, self._silent_since = min(_MOST_WHILE_SILENT, self._wanted * 2), now
