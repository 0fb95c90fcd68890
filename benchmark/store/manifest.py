"""`run.json`: what was run, with which settings, on which data."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from ..core.errors import ConfigError
from .folder import RunFolder, write_json

FORMAT = 1


class Invocation(Struct):
    stamp: str
    command: str | None  # repeats the run
    directory: str
    options: dict[str, Any]
    versions: dict[str, str]
    config_file: str
    folder: str | None = None  # where the run folder was
    reached_max_cost: bool = False
    partner_cost: float = 0  # under --max-cost: of simulated users and the like, whose tokens no answer has
    stored_all: bool = False  # it was only to ask or to judge, and got every answer


class PairRecord(Struct):
    """How the stored answers of one model on one dataset were asked for."""

    settings: str
    repeats: int
    prompt_version: str
    data_sha256: str
    sampling: dict[str, Any] = {}  # the protocol's values that were sent, beside the model's own


class ServerRecord(Struct):
    """Who answered under one model's settings."""

    model: str | None = None  # as the first reply named it
    build: dict[str, Any] = {}  # what the server's list of models said of it


class Selected(Struct):
    """How many of a dataset's rows a run asks, where it asks only a part of the benchmark."""

    benchmark: str
    asked: int
    of: int


class EarlyStop(Struct):
    """A gate's verdict was settled before the end. Only the questions up to that point are scored."""

    margin: float
    seed: int
    last: float  # the place of the last of them in the seed's order, from 0 to 1
    covered: bool  # every category had had its first questions, without which nothing passes
    planned: int  # samples
    saved: int  # those of them that were never asked


class Manifest(Struct):
    format: int = FORMAT
    invocations: list[Invocation] = []
    settings: dict[str, dict[str, Any]] = {}  # by the first part of an answer's fingerprint
    pairs: dict[str, dict[str, PairRecord]] = {}  # by model, then dataset
    servers: dict[str, dict[str, ServerRecord]] = {}  # by model, then settings
    absent: list[str] = []  # the datasets that the local data lacked
    selection: dict[str, Selected] = {}  # by dataset
    at_random: bool = True  # the selection is a fair sample
    early_stop: EarlyStop | None = None
    runs_to_end: bool = False  # it stopped early once, and was then continued
    unsent: list[str] = []  # why loads of a load test could not be sent
    tags: dict[str, str] = {}

    @classmethod
    def read(cls, folder: RunFolder) -> Manifest:
        path = folder.root / "run.json"
        if not path.exists():
            return cls()
        try:
            content = msgspec.json.decode(path.read_bytes(), type=dict)
            if content.get("format") != FORMAT:
                raise ConfigError(f"{path} has format {content.get('format')}. Upgrade ais_bench to open it.")
            return msgspec.convert(content, cls)
        except msgspec.MsgspecError as error:
            raise ConfigError(f"{path} is damaged ({error}). Delete it; the answers do not need it.") from None

    def write(self, folder: RunFolder) -> None:
        write_json(folder.root / "run.json", self)

    @property
    def left_out(self) -> list[str]:
        """The datasets of which the selection has no row."""
        return [dataset for dataset, part in self.selection.items() if not part.asked]

    def server(self, model: str, settings: str) -> ServerRecord:
        return self.servers.get(model, {}).get(settings) or ServerRecord()

    def add_tags(self, folder: RunFolder, tags: dict[str, str]) -> None:
        if tags:
            self.tags |= tags
            self.write(folder)

    def pair(self, model: str, dataset: str) -> PairRecord | None:
        return self.pairs.get(model, {}).get(dataset)
