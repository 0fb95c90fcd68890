"""What every model is to the rest of the program."""

from __future__ import annotations

import hashlib
from contextlib import AbstractAsyncContextManager
from typing import Any, ClassVar, Protocol

from ..core.errors import ConfigError
from ..core.records import Reply, Request, Timing
from .formatting import Formatter


class Backend(Protocol):
    async def send(self, request: Request, timing: Timing) -> Reply:
        """Make one attempt. A failure is a `Fault`; the engine decides what follows."""


class Model:
    """Building a model is cheap and touches neither the network nor any weights."""

    is_service: ClassVar[bool]
    name_key: ClassVar[str] = "model"  # the key that --model-name sets
    chat: bool = True  # takes messages, not a plain text
    scores_text: bool = False  # gives log-likelihoods, for a request with `continuations`
    default_max_out_len: ClassVar[int | None] = 4096

    def __init__(
        self, generation_kwargs: dict[str, Any] | None = None, meta_template: dict[str, Any] | None = None
    ) -> None:
        self.generation_kwargs = dict(generation_kwargs or {})
        self.generation_kwargs.pop("num_return_sequences", None)  # each sample is a request of its own
        if self.generation_kwargs.get("n") not in (None, 1):
            raise ConfigError("For several samples a question, set `num_return_sequences`, not `n`.")
        self.formatter = Formatter(self.chat, meta_template)

    @property
    def address(self) -> str:
        """Where requests go, for messages: free of secrets."""
        raise NotImplementedError

    def identity(self) -> dict[str, Any]:
        """Every setting that decides an answer. When one changes, stored answers are asked again."""
        raise NotImplementedError

    def require_complete(self) -> None:
        """Raise `ConfigError` if a request cannot be made as configured. Scoring stored answers needs none."""

    async def discover(self, known: dict[str, Any]) -> None:
        """Complete `identity` by asking the server. `known` is the identity of the run being resumed."""

    def connect(self) -> AbstractAsyncContextManager[Backend]:
        raise NotImplementedError

    def preview(self, request: Request) -> Any:
        """What would be sent, for --dry-run."""
        return request.prompt

    def concurrency(self, batch_size: int | None) -> int | None:
        """How many requests the backend wants at once; None to find that out while running."""
        return batch_size

    def sampling(self, repeat: int) -> dict[str, Any]:
        """The sampling values of one repeat. Seeds are spread, since servers also use seed + 1."""
        if not repeat or (seed := self.generation_kwargs.get("seed")) is None:
            return self.generation_kwargs
        derived = int.from_bytes(hashlib.sha256(f"{seed}/{repeat}".encode()).digest()[:4], "big") >> 1
        return self.generation_kwargs | {"seed": derived}
