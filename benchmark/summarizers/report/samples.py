"""Copies a run's marks and prediction lines into a page, a batch at a time, without decoding the replies."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..model_run import ModelRun, bounds_of
from .shell import pack_text

MEGABYTE = 2**20
# Up to here the lines are copied as they are: compressing them would take longer than all the rest.
_MOST_UNCOMPRESSED = 18 * MEGABYTE
_LEVEL = 4  # the lowest at which zlib makes good use of repeated examples
_BUDGET = 20 * MEGABYTE  # for the compressed lines; mail servers refuse much more
_BEST_RATIO = 16  # text that compresses better is charged at this, to bound the time to write and to search it
_BATCH = MEGABYTE // 2
_LONGEST_LINE = 4 * MEGABYTE
_MOST_FAILURES = 20  # for each model and dataset; an outage gives them all the same words


class _Mark(Struct, gc=False):
    outcome: str
    line: tuple[int, int] | None = None


class _Failure(Struct):
    id: int
    repeat: int
    error_info: str


_decode_marks = msgspec.json.Decoder(_Mark).decode_lines


def _failures(answers: Path) -> Iterator[_Failure]:
    if (path := answers.with_name(f"{answers.stem}_failed.jsonl")).is_file():
        with path.open("rb") as file:
            for line in islice(file, _MOST_FAILURES):
                with suppress(msgspec.MsgspecError):
                    yield msgspec.json.decode(line, type=_Failure)


class _Block:
    """One model on one dataset. Its samples are numbered by their line in the marks."""

    def __init__(self, column: int, run: ModelRun, dataset: str) -> None:
        result = run.results[dataset]
        folder, answered = run.folder, result.answers or result.dataset
        self.marks = folder.file("grades", result.model, result.dataset, ".jsonl")
        self.answers = folder.file("predictions", result.model, answered, ".jsonl")
        self.index: dict[str, Any] = {"model": column, "dataset": dataset, "marks": [], "replies": []}
        self.index["bounds"] = bounds_of(result)
        judged = [folder.file("predictions", result.model, result.dataset, ".jsonl")] if result.answers else []
        asked = [self.answers, *judged] if result.counts.failed else []
        self.index["failures"] = [failure for path in asked for failure in _failures(path)]
        # Offset, size and number of each line: of the samples that lost points, and of the others.
        self.lost, self.earned = array("q"), array("q")

    def read_sample_scores(self) -> Iterator[bytes]:
        """Scores stand without their marks, so a missing or damaged file only leaves its samples out."""
        number, stored = 0, self.answers.stat().st_size if self.answers.is_file() else 0
        with suppress(FileNotFoundError, msgspec.MsgspecError), self.marks.open("rb") as file:
            while text := file.read(_BATCH) + file.readline():
                for mark in _decode_marks(text):
                    if (line := mark.line) and line[1] <= _LONGEST_LINE and line[0] + line[1] <= stored:
                        (self.earned if mark.outcome == "correct" else self.lost).extend((*line, number))
                    number += 1
                yield text

    def read_lines(self, places: array[int], wanted: Callable[[int], bool]) -> Iterator[tuple[list[int], bytes]]:
        """Batches of the lines whose size `wanted` accepts, with their samples' numbers."""
        if not places:
            return
        numbers, lines, held = [], [], 0
        with self.answers.open("rb", buffering=0) as file:
            descriptor = file.fileno()
            for offset, size, number in zip(*[iter(places)] * 3, strict=True):
                if wanted(size):
                    numbers.append(number)
                    lines.append(os.pread(descriptor, size, offset).replace(b"\n", b""))
                    if (held := held + size) >= _BATCH:
                        yield numbers, b"\n".join(lines)
                        numbers, lines, held = [], [], 0
        if lines:
            yield numbers, b"\n".join(lines)


class _Allowance:
    """Spreads the budget evenly over the lines of a pass, learning how well they compress as it goes."""

    def __init__(self) -> None:
        self.unseen = 0  # bytes of this pass
        self._spent = self._packed = self._pending = 0.0
        self._credit = 1.0

    def takes(self, size: int) -> bool:
        ratio = self._spent / self._packed if self._packed else 1 / _BEST_RATIO
        room = (_BUDGET - self._spent) / ratio - self._pending
        self._credit += min(1.0, room / self.unseen)
        self.unseen -= size
        if self._credit < 1 or size > room:
            return False
        self._credit = min(self._credit - 1, 1.0)
        self._pending += size
        return True

    def charge(self, text: bytes, packed: bytes) -> None:
        self._spent += max(len(packed), len(text) / _BEST_RATIO)
        self._packed, self._pending = self._packed + len(text), 0


def embed_samples(runs: Sequence[ModelRun], data: dict[str, Any]) -> Iterator[bytes]:
    """The packs of a page. `data["blocks"]` comes to say which pack holds what."""
    blocks = [_Block(column, side, dataset) for column, side in enumerate(runs) for dataset in side.results]
    data["blocks"] = [block.index for block in blocks]
    # The authors of a confidential benchmark ask that it never stand in plain text.
    data["confidential"] = list(
        dict.fromkeys(name for side in runs for name, result in side.results.items() if result.confidential)
    )
    size = sum(path.stat().st_size for block in blocks for path in (block.marks, block.answers) if path.is_file())
    yield from _packs(blocks, _LEVEL if size > _MOST_UNCOMPRESSED or data["confidential"] else 0)


def _packs(blocks: Sequence[_Block], level: int) -> Iterator[bytes]:
    position, allowance = count(), _Allowance()
    for block in blocks:
        for text in block.read_sample_scores():
            block.index["marks"].append(next(position))
            yield pack_text(text, level)
    for tier in ([block.lost for block in blocks], [block.earned for block in blocks]):
        allowance.unseen, left_out = sum(sum(places[1::3]) for places in tier), sum(map(len, tier)) // 3
        for block, places in zip(blocks, tier, strict=True):
            for numbers, text in block.read_lines(places, allowance.takes if level else bool):
                block.index["replies"].append((next(position), array("q", numbers)))
                left_out -= len(numbers)
                yield (packed := pack_text(text, level))
                allowance.charge(text, packed)
        if left_out:  # no right answer takes the place of a failure
            return
