"""One model's samples in a run that may stop early. What is answered beyond the stop is paid for in vain."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from time import perf_counter

from ..models.engine.client import Activity
from ..tasks.job import Sample

_LEAD_SAMPLES = 128  # how far a server may always get ahead: of the test, of another server, or of the judge
_LEAD_OF_TEST, _LEAD_OF_OTHERS = 0.05, 0.25  # and beyond that, this share of what is done
_PATIENCE_SECONDS = 2  # a reply that takes longer must not keep the server idle
_POLL_SECONDS = 0.01


@dataclass
class Progress:
    """Of the sequential test."""

    place: float = 0  # of the last question that it has seen
    settled: bool = False


class GatedQueue:
    def __init__(
        self, places: dict[tuple[str, int], float], test: Progress, own: Activity, everyone: Sequence[Activity]
    ) -> None:
        """`places` has each row's place in the order, by its dataset and its id."""
        self._places, self._test, self._own = places, test, own
        self._others = [other for other in everyone if other is not own]
        self._untested: deque[tuple[float, float]] = deque()  # the place of each admitted sample, and when that was
        self._in_turn = asyncio.Lock()

    async def batches(self, samples: Iterable[Sample]) -> AsyncIterator[Iterable[Sample]]:
        """Failed samples are tried again at the end of a batch. They hold up the test, so they bring that end on."""
        remaining = iter(samples)

        def batch(first: Sample) -> Iterator[Sample]:
            failed = self._own.failed
            for sent, sample in enumerate(chain([first], remaining)):
                yield sample
                if self._test.settled or (self._own.failed > failed and sent > 2 * _LEAD_SAMPLES):
                    return

        for first in remaining:
            if self._test.settled:
                return
            yield batch(first)

    async def admits(self, sample: Sample) -> bool:
        """Waits until the sample may be sent. False if the verdict has been settled."""
        async with self._in_turn:
            while not self._test.settled and (self._outruns_the_test() or self._outruns_others()):
                await asyncio.sleep(_POLL_SECONDS)
            self._untested.append((self._places[sample.job.abbr, sample.id], perf_counter()))
            return not self._test.settled

    def _outruns_the_test(self) -> bool:
        untested = self._untested
        while untested and untested[0][0] <= self._test.place:
            untested.popleft()
        too_many = len(untested) >= _LEAD_SAMPLES + _LEAD_OF_TEST * self._own.done
        return too_many and perf_counter() - untested[0][1] < _PATIENCE_SECONDS

    def _outruns_others(self) -> bool:
        """Only those that are busy count, so that nobody waits for one that cannot go on."""
        lead = _share_done(self._own) - _LEAD_SAMPLES / self._own.total
        return any(other.in_flight and lead > _share_done(other) * (1 + _LEAD_OF_OTHERS) for other in self._others)


def _share_done(activity: Activity) -> float:
    return (activity.reused + activity.done + activity.failed) / activity.total
