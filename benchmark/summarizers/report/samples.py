"""Copies a run's marks and prediction lines into a page, a batch at a time."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ...store.answers import failed_file
from ...store.blobs import Blobs
from ..model_run import ModelRun, bounds_of
from . import images
from .rendering import Renderer, Span
from .shell import pack, pack_text

MEGABYTE = 2**20
# Up to here the lines are copied as they are: compressing them would take longer than all the rest.
_MOST_UNCOMPRESSED = 18 * MEGABYTE
_LEVEL = 4  # the lowest at which zlib makes good use of repeated examples
_BUDGET = 20 * MEGABYTE  # for the compressed lines; mail servers refuse much more
_BEST_RATIO = 16  # text that compresses better is charged at this, to bound the time to write and to search it
_BATCH = MEGABYTE // 2
_LONGEST_LINE = 4 * MEGABYTE
_LONGEST_ERROR = 1_000


class _Mark(Struct, gc=False):
    outcome: str
    line: tuple[int, int] | None = None


class _Details(Struct, gc=False):
    """The fields of a mark that only a failed sample or a rendered reply needs."""

    id: int
    repeat: int
    span: Span = None


class _Failure(Struct):
    id: int
    repeat: int
    error_info: str


_decode_marks = msgspec.json.Decoder(_Mark).decode_lines


def _failures(answers: Path) -> Iterator[tuple[_Failure, int, int]]:
    """Each with the offset and size of its line."""
    with suppress(FileNotFoundError), failed_file(answers).open("rb") as file:
        for line in file:
            with suppress(msgspec.MsgspecError):
                yield msgspec.json.decode(line, type=_Failure), file.tell() - len(line), len(line)


class _Lines:
    """Some lines of a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.places = array("q")  # the offset, the size and the sample's number of each

    def batches(self, wanted: Callable[[int], bool]) -> Iterator[tuple[list[int], bytes]]:
        """The lines whose size `wanted` accepts, with their samples' numbers."""
        if not self.places:
            return
        numbers, lines, held = [], [], 0
        with self.path.open("rb", buffering=0) as file:
            descriptor = file.fileno()
            for offset, size, number in zip(*[iter(self.places)] * 3, strict=True):
                if wanted(size):
                    numbers.append(number)
                    lines.append(os.pread(descriptor, size, offset).replace(b"\n", b""))
                    if (held := held + size) >= _BATCH:
                        yield numbers, b"\n".join(lines)
                        numbers, lines, held = [], [], 0
        if lines:
            yield numbers, b"\n".join(lines)


class _Block:
    """One model on one dataset. Its samples are numbered by their line in the marks."""

    def __init__(self, column: int, run: ModelRun, dataset: str) -> None:
        result = run.results[dataset]
        folder, answered = run.folder, result.answers or result.dataset
        self.marks = folder.file("grades", result.model, result.dataset, ".jsonl")
        self.answers = folder.file("predictions", result.model, answered, ".jsonl")
        self.index: dict[str, Any] = {"model": column, "dataset": dataset, "marks": [], "replies": [], "errors": {}}
        self.blobs = Blobs(folder) if (folder.root / "blobs").is_dir() else None
        self.index["bounds"] = bounds_of(result)
        self.lost, self.earned = _Lines(self.answers), _Lines(self.answers)
        self.failed = _Lines(failed_file(self.answers))
        if result.counts.failed:
            self._read_failures(folder.file("predictions", result.model, result.dataset, ".jsonl"))

    @cached_property
    def _details(self) -> list[_Details]:
        try:
            return msgspec.json.Decoder(_Details).decode_lines(self.marks.read_bytes())
        except (FileNotFoundError, msgspec.MsgspecError):
            return []

    def span_of(self, number: int) -> Span:
        return self._details[number].span if self._details else None

    def _read_failures(self, verdicts: Path) -> None:
        """An outage gives its samples the same words, so each error lists its samples."""
        numbers = {(mark.id, mark.repeat): number for number, mark in enumerate(self._details)}
        for answers in dict.fromkeys([self.answers, verdicts]):
            for failure, offset, size in _failures(answers):
                if (number := numbers.get((failure.id, failure.repeat))) is None:
                    continue
                self.index["errors"].setdefault(failure.error_info[:_LONGEST_ERROR], []).append(number)
                if answers == self.answers and size <= _LONGEST_LINE:
                    self.failed.places.extend((offset, size, number))

    def read_sample_scores(self) -> Iterator[bytes]:
        """Scores stand without their marks, so a missing or damaged file only leaves its samples out."""
        number, stored = 0, self.answers.stat().st_size if self.answers.is_file() else 0
        with suppress(FileNotFoundError, msgspec.MsgspecError), self.marks.open("rb") as file:
            while text := file.read(_BATCH) + file.readline():
                for mark in _decode_marks(text):
                    if (line := mark.line) and line[1] <= _LONGEST_LINE and line[0] + line[1] <= stored:
                        (self.earned if mark.outcome == "correct" else self.lost).places.extend((*line, number))
                    number += 1
                yield text


class _Allowance:
    """Spreads the budget evenly over the lines of a pass, learning how well they compress as it goes."""

    def __init__(self, budget: int) -> None:
        self.unseen = 0  # bytes of this pass
        self._budget = budget
        self._spent = self._packed = self._pending = 0.0
        self._credit = 1.0

    def takes(self, size: int) -> bool:
        ratio = self._spent / self._packed if self._packed else 1 / _BEST_RATIO
        room = (self._budget - self._spent) / ratio - self._pending
        self._credit += min(1.0, room / self.unseen)
        self.unseen -= size
        if self._credit < 1 or size > room:
            return False
        self._credit = min(self._credit - 1, 1.0)
        self._pending += size
        return True

    def charge(self, text: bytes, packed_size: int) -> None:
        self._spent += max(packed_size, len(text) / _BEST_RATIO)
        self._packed, self._pending = self._packed + len(text), 0


def embed_samples(runs: Sequence[ModelRun], data: dict[str, Any]) -> Iterator[bytes]:
    """The packs of a page. `data["blocks"]` comes to say which pack holds what."""
    blocks = [_Block(column, side, dataset) for column, side in enumerate(runs) for dataset in side.results]
    data["blocks"] = [block.index for block in blocks]
    # The authors of a confidential benchmark ask that it never stand in plain text.
    data["confidential"] = list(
        dict.fromkeys(name for side in runs for name, result in side.results.items() if result.confidential)
    )
    files = (path for block in blocks for path in (block.marks, block.answers, block.failed.path))
    reserved = images.BUDGET if any(block.blobs for block in blocks) else 0
    size = reserved + sum(path.stat().st_size for path in files if path.is_file())
    packer = _Packer(_LEVEL if size > _MOST_UNCOMPRESSED or data["confidential"] else 0, _BUDGET - reserved)
    yield from packer.samples(blocks)
    data["partly_rendered"], data["images"] = packer.renderer.ran_out, {}
    for name, url in packer.images.data_urls():
        data["images"][name] = next(packer.positions)
        yield pack(url) if data["confidential"] else pack_text(msgspec.json.encode(url), level=0)


class _Packer:
    def __init__(self, level: int, budget: int) -> None:
        self.positions, self.renderer, self.images = count(), Renderer(), images.Images()
        self._level, self._allowance = level, _Allowance(budget)

    def samples(self, blocks: Sequence[_Block]) -> Iterator[bytes]:
        for block in blocks:
            for text in block.read_sample_scores():
                block.index["marks"].append(next(self.positions))
                yield pack_text(text, self._level)
        without_points = [(block, lines) for block in blocks for lines in (block.lost, block.failed)]
        for tier in (without_points, [(block, block.earned) for block in blocks]):
            self._allowance.unseen = sum(sum(lines.places[1::3]) for _, lines in tier)
            left_out = sum(len(lines.places) // 3 for _, lines in tier)
            for block, lines in tier:
                for numbers, text in lines.batches(self._allowance.takes if self._level else bool):
                    left_out -= len(numbers)
                    yield from self._batch(block, numbers, text)
            if left_out:  # no right answer takes the place of a failure
                return

    def _batch(self, block: _Block, numbers: list[int], text: bytes) -> list[bytes]:
        """The lines, and then what was rendered of them, if anything."""
        packs = [pack_text(text, self._level)]
        if rendered := self.renderer.batch(text, numbers, block.span_of):
            packs.append(pack(rendered))
        if block.blobs:
            self.images.note(text, block.blobs)
        block.index["replies"].append((array("q", numbers), *(next(self.positions) for _ in packs)))
        self._allowance.charge(text, sum(map(len, packs)))
        return packs
