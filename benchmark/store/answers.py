"""The answers of one model on one dataset: appended as they arrive, read back by position."""

from __future__ import annotations

import os
import threading
from array import array
from pathlib import Path
from typing import Any

import msgspec

from ..core.redaction import without_keys
from .folder import jsonable, replacing, write_error
from .prediction import Prediction

_encode = msgspec.json.Encoder(enc_hook=jsonable).encode
decode_prediction = msgspec.json.Decoder(Prediction).decode


def failed_file(answers: Path) -> Path:
    return answers.with_name(f"{answers.stem}_failed.jsonl")


class AnswerFile:
    """Memory holds only where each answer's line is, so it does not grow with the replies."""

    def __init__(self, path: Path, questions: int, repeats: int) -> None:
        self.path, self.questions, self.repeats = path, questions, repeats
        self.failed_path = failed_file(path)
        self.superseded_path = path.parent / "superseded" / path.name
        self.stored = 0
        self.unopened_thoughts = False
        self._offsets = array("q", [0]) * (questions * repeats)
        self._sizes = array("q", [0]) * (questions * repeats)
        self._end = 0
        self._writer: int | None = None
        self._reader: int | None = None
        self._opening = threading.Lock()
        self._broken: OSError | None = None

    def line(self, id: int, repeat: int) -> tuple[int, int] | None:
        slot = id * self.repeats + repeat
        return (self._offsets[slot], self._sizes[slot]) if self._sizes[slot] else None

    def index(self, id: int, repeat: int, offset: int, size: int) -> None:
        slot = id * self.repeats + repeat
        self.stored += not self._sizes[slot]
        self._offsets[slot], self._sizes[slot] = offset, size

    def append(self, prediction: Prediction, notes: dict[str, Any] | None = None) -> None:
        """Unbuffered, so that the answer outlives a killed process."""
        fields = (notes | msgspec.to_builtins(prediction, enc_hook=jsonable)) if notes else prediction
        line = without_keys(_encode(fields)) + b"\n"
        try:
            if self._broken:  # another line after a torn one would be lost with it
                raise self._broken
            if self._writer is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._writer = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
                self._end = os.fstat(self._writer).st_size
            written = os.write(self._writer, line)
            while written < len(line):
                written += os.write(self._writer, line[written:])
        except OSError as error:
            self._broken = error
            raise write_error(self.path, error) from None
        self.index(prediction.id, prediction.repeat or 0, self._end, written)
        self.unopened_thoughts |= prediction.unopened_thought
        self._end += written

    def set_aside_copy_of(self, other: Path) -> None:
        """Resume then takes back those of its answers that fit."""
        with replacing(self.superseded_path) as file:
            for path in filter(Path.is_file, (self.superseded_path, other)):
                with path.open("rb") as lines:
                    file.writelines(line for line in lines if line.endswith(b"\n"))

    def raw(self, line: tuple[int, int]) -> bytes:
        """Safe to call from any thread."""
        if self._reader is None:
            with self._opening:
                self._reader = self._reader or os.open(self.path, os.O_RDONLY)
        return os.pread(self._reader, line[1], line[0])

    def read(self, id: int, repeat: int) -> Prediction | None:
        line = self.line(id, repeat)
        return decode_prediction(self.raw(line)) if line else None

    def close(self) -> None:
        for descriptor in (self._writer, self._reader):
            if descriptor is not None:
                os.close(descriptor)
        self._writer = self._reader = None
