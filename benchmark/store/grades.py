"""`grades/`: each pair's scores, and what became of each sample."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from ..core.grades import Result, SampleScore
from .folder import RunFolder, write_json

_decode_score = msgspec.json.Decoder(SampleScore).decode


def write_result(folder: RunFolder, result: Result) -> None:
    write_json(folder.file("grades", result.model, result.dataset, ".json"), result)


def read_result(folder: RunFolder, model: str, dataset: str) -> Result | None:
    path = folder.file("grades", model, dataset, ".json")
    return msgspec.json.decode(path.read_bytes(), type=Result) if path.is_file() else None


def discard_result(folder: RunFolder, model: str, dataset: str) -> None:
    """Scores go when their answers change, so that no table shows an outdated one."""
    for kind, ending in (("results", ".json"), ("grades", ".json"), ("grades", ".jsonl")):
        folder.file(kind, model, dataset, ending).unlink(missing_ok=True)


def read_sample_scores(folder: RunFolder, model: str, dataset: str) -> Iterator[SampleScore]:
    with folder.file("grades", model, dataset, ".jsonl").open("rb") as file:
        yield from map(_decode_score, file)
