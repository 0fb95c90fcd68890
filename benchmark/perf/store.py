"""What a load test keeps in `performances/<model>/`: every figure can be computed again from it."""

from __future__ import annotations

import io
import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..core.errors import ConfigError, RunError
from ..core.redaction import without_keys
from ..store.folder import RunFolder, file_name, jsonable, write_json

Column = NDArray[Any]
Axis = Literal["concurrency", "rate"]
_encode_lines = msgspec.json.Encoder(enc_hook=jsonable).encode_lines


class Accuracy(Struct):
    dataset: str
    metric: str
    value: float
    answered: int
    samples: int


class Load(Struct, kw_only=True):
    """`loads/<name>.json`: one load on one model. A sweep has one for each step."""

    model: str
    dataset: str
    name: str  # the stem of its files: the dataset, plus the step of a sweep
    address: str = ""
    concurrency: int
    pacing: Literal["none", "rate", "ramp", "trace", "pressure"] = "none"
    rate: float | None = None  # requests a second that were asked for
    swept: Axis | None = None
    prompts: int = 0  # how many the dataset has
    renews_prompts: bool = False  # each lap through the data changes them
    repeats_earlier: bool = False  # an earlier step of the sweep sent the same prompts
    own_limits: bool = False  # the rows set the output limits, and mean them to be reached
    counted_locally: bool = False  # some token counts are the tokenizer's
    settings: dict[str, Any] = {}  # the rest of what decides its figures, to hold against another run
    workers: int = 1
    db_name: str
    slo: list[str] = []
    calculator: dict[str, Any] = {}
    ceiling: str | None = None  # why a search went no higher than this step, though it met the SLO
    client_cpu: float | None = None  # the busiest worker's share of one core
    client_delay: float | None = None  # the mean lateness of the slowest worker's event loop, in seconds
    stopped: str | None = "The process was killed."  # why it ended early; written again when it ends
    accuracy: list[Accuracy] = []

    @property
    def level(self) -> float:
        """Its place in a sweep."""
        return self.rate or 0 if self.swept == "rate" else self.concurrency

    @property
    def scheduled(self) -> bool:
        """Whether its requests are due at set times."""
        return self.pacing in ("rate", "ramp", "trace")

    def file(self, folder: RunFolder, ending: str) -> Path:
        return folder.file("performances", self.model, self.name, ending)

    def database(self, folder: RunFolder) -> Path:
        return self.file(folder, "").parent / "db_data" / file_name(self.db_name)

    def write(self, folder: RunFolder) -> None:
        path = self.file(folder, ".json")
        write_json(path.parent / "loads" / path.name, self)


class Measured(Struct, kw_only=True, gc=False):
    """The figures in a line of `<name>_details.jsonl`. Times are seconds from the start of the load."""

    id: int
    turn_id: int
    success: bool
    cause: str | None
    error_info: str | None
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    hidden_tokens: int | None = 0  # of `output_tokens`: reasoning that was not sent. None if it was not counted
    start: float  # latencies count from here: when it was due under a schedule, or else when it was sent
    ready: float  # when it was due and a lane was free
    sent: float
    first: float | None  # when its first content arrived
    end: float
    chunks: int  # stream events that held content
    reached_limit: bool | None  # whether the reply was as long as its output limit


class Detail(Measured, kw_only=True, gc=False):
    """The whole line, with the rest of AISBench's fields."""

    data_abbr: str
    input: Any
    uuid: str
    prediction: Any
    db_name: str
    time_points: dict[str, int]
    extra_perf_data: dict[str, Any] = {}
    extra_details_data: dict[str, Any] = {}


class LoadWriter:
    """Appends requests as they end, so that an interrupted load keeps them."""

    def __init__(self, folder: RunFolder, load: Load) -> None:
        load.write(folder)
        self.count = 0
        self._path = load.file(folder, "_details.jsonl")
        load.database(folder).parent.mkdir(exist_ok=True)
        self._lines = self._path.open("wb")
        self._database = sqlite3.connect(load.database(folder), check_same_thread=False)
        self._database.executescript(
            "PRAGMA page_size=65536; PRAGMA synchronous=OFF; PRAGMA journal_mode=TRUNCATE;"
            "CREATE TABLE numpy_store (id INTEGER PRIMARY KEY, arr_blob BLOB)"
        )

    def append(self, requests: Iterable[tuple[Detail, bytes]]) -> None:
        """Each request comes with its start, the arrival of each chunk and its end, as packed doubles."""
        details, arrays = [], []
        for detail, points in requests:
            self.count += 1
            detail.time_points["__db_ref__"] = self.count
            details.append(detail)
            arrays.append((self.count, _npy_header(len(points) // 8) + points))
        try:
            with self._database:
                self._database.executemany("INSERT INTO numpy_store VALUES (?, ?)", arrays)
            self._lines.write(without_keys(_encode_lines(details)))
            self._lines.flush()
        except (OSError, sqlite3.Error) as error:
            raise RunError(f"Cannot write to {self._path.parent}: {error}. Free some space there.") from None

    def close(self) -> None:
        self._database.execute("PRAGMA journal_mode=DELETE")
        self._database.close()
        self._lines.close()


@lru_cache(maxsize=4096)
def _npy_header(length: int) -> bytes:
    """With it, `numpy.load` reads a blob."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (length,)})
    return header.getvalue()


@dataclass(frozen=True)
class Requests:
    """The fields of `Measured` as columns, in the order of completion. What is unknown is NaN."""

    id: Column
    turn_id: Column
    success: Column
    cause: Column
    error_info: Column
    input_tokens: Column
    output_tokens: Column
    cached_tokens: Column
    hidden_tokens: Column
    start: Column
    ready: Column
    sent: Column
    first: Column
    end: Column
    chunks: Column
    reached_limit: Column
    key: Column  # its row in the database
    database: Path

    def __len__(self) -> int:
        return len(self.id)

    def where(self, chosen: Column) -> Requests:
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)[:-1]})

    def arrivals(self) -> Iterator[Column]:
        """For each request, when its chunks arrived. They are read from disk, one request at a time."""
        wanted = set(self.key[self.chunks > 0].tolist())
        try:
            with closing(sqlite3.connect(self.database.resolve().as_uri() + "?mode=rw", uri=True)) as database:
                for key, blob in database.execute("SELECT id, arr_blob FROM numpy_store ORDER BY id"):
                    if key in wanted:
                        yield np.frombuffer(blob, "<f8", offset=10 + struct.unpack_from("<H", blob, 8)[0])[1:-1]
        except sqlite3.Error as error:
            raise ConfigError(f"Cannot read {self.database}: {error}. Restore it, or run the load again.") from None


def saved_loads(folder: RunFolder) -> list[Load]:
    loads = []
    for path in folder.root.glob("performances/*/loads/*.json"):
        try:
            loads.append(msgspec.json.decode(path.read_bytes(), type=Load))
        except msgspec.MsgspecError as error:
            raise ConfigError(f"{path} is damaged ({error}). Restore it, or run the load again.") from None
    return sorted(loads, key=lambda load: (load.model, load.dataset, load.level))


def read_requests(folder: RunFolder, load: Load) -> Requests:
    path, decode = load.file(folder, "_details.jsonl"), msgspec.json.Decoder(Measured).decode
    try:
        with path.open("rb") as lines:  # a killed process may leave half a line
            rows = [decode(line) for line in lines if line.endswith(b"\n")]
    except (OSError, msgspec.MsgspecError) as error:
        raise ConfigError(f"Cannot read {path}: {error}. Restore it, or run the load again.") from None
    kinds = {"id": int, "turn_id": int, "chunks": int, "success": bool, "cause": object, "error_info": object}
    columns: dict[str, Column] = {
        name: np.array([getattr(row, name) for row in rows], kinds.get(name, float))
        for name in Measured.__struct_fields__
    }
    return Requests(**columns, key=np.arange(1, len(rows) + 1), database=load.database(folder))
