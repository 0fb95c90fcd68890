"""Sends the questions with the longest replies first, so that the server is not left with a few of them at the end."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from statistics import fmean

from ..models.estimates import CHARACTERS_PER_TOKEN
from .job import Job, Sample

Lengths = Mapping[tuple[Job, int], float]  # of an earlier run's replies, in tokens, by job and row
_Key = tuple[Job, int]
# Only the end of a run can leave the server idle. Before it, a question's samples stay together, and share a prefill.
_REORDERED = 8192


def longest_first(samples: Iterable[Sample], known: Lengths) -> Iterator[Sample]:
    last: deque[Sample] = deque()
    for sample in samples:
        if sample.job.dataset.dataset.test.has_large_rows:  # a second prefill would cost more than the order saves
            yield sample
            continue
        last.append(sample)
        if len(last) > _REORDERED:
            yield last.popleft()
    yield from _Tail(last, known).in_order()


class _Tail:
    def __init__(self, samples: Iterable[Sample], known: Lengths) -> None:
        self._waiting: dict[_Key, deque[Sample]] = defaultdict(deque)
        for sample in samples:
            self._waiting[sample.job, sample.id].append(sample)
        self._lengths = {key: [known[key]] for key in self._waiting if key in known}
        for job in {job for job, _ in self._waiting}:
            job.listeners.append(partial(self._measure, job))
        for job, id in self._waiting:
            for repeat in range(job.repeats):
                self._measure(job, id, repeat)

    def _measure(self, job: Job, id: int, repeat: int) -> None:
        if self._waiting.get((job, id)) and (line := job.answers.read(id, repeat)):
            tokens = line.output_tokens or (len(line.reasoning) + len(str(line.prediction))) / CHARACTERS_PER_TOKEN
            self._lengths.setdefault((job, id), []).append(tokens)

    def in_order(self) -> Iterator[Sample]:
        """Questions take turns until one of their replies is in. Those that are slow to get one are the long ones."""
        unmeasured = deque(self._waiting)
        while unmeasured:
            key = unmeasured.popleft()
            if key not in self._lengths and self._waiting[key]:
                yield self._waiting[key].popleft()
                unmeasured.append(key)
        for key in sorted(self._lengths, key=lambda key: -fmean(self._lengths[key])):
            while self._waiting[key]:
                yield self._waiting[key].popleft()
