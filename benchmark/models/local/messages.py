"""What passes between the run and a replica's process, which it starts and trusts."""

from __future__ import annotations

from msgspec import Struct

from ...core.replies import Reply, Request
from ..engine.faults import Fault


class Ask(Struct, frozen=True):
    number: int
    request: Request
    seed: int | None


class Answer(Struct, frozen=True):
    number: int
    outcome: Reply | Fault


class Ready(Struct, frozen=True):
    replicas: int  # how many this machine has room for
    batch_size: int


class Failure(Struct, frozen=True):
    """The replica cannot go on."""

    message: str


class Notice(Struct, frozen=True):
    message: str
