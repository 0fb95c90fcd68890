"""What every model is to the rest of the program."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, ClassVar, Protocol

from ..config.describe import source_digest
from ..core.errors import ConfigError
from ..core.messages import stored_prompt
from ..core.redaction import redact
from ..core.replies import Reply, Request, Timing
from .formatting import Formatter

# Keys that say where a model is and how it is used, or that are in its identity already.
_NOT_IN_IDENTITY = frozenset(
    ("url", "host_ip", "host_port", "enable_ssl", "api_key", "headers", "stream", "retry", "verbose", "timeout")
) | {"abbr", "attr", "batch_size", "request_rate", "traffic_cfg", "max_out_len", "generation_kwargs", "model", "path"}


class Backend(Protocol):
    """An open connection to a model."""

    async def send(self, request: Request, timing: Timing) -> Reply:
        """Make one attempt. A failure is a `Fault`; the engine decides what follows."""


class ReplicatedBackend:
    """A backend that holds several copies of a model, and so wants more requests at once than one copy does."""

    window: int | None = None


class Model:
    """The base of every model class. The smallest subclass defines only `send`.

    Building one is cheap, and touches neither the network nor any weights.
    """

    is_service: ClassVar[bool] = True
    needs_do_sample: ClassVar[bool] = False  # a temperature alone leaves it greedy
    name_key: ClassVar[str] = "model"  # the key that --model-name sets
    chat: bool = True  # takes messages, not a plain text
    scores_text: bool = False  # gives log-likelihoods, for a request with `continuations`
    takes_parameters: bool = True  # heeds a request's `parameters`
    lacks_parameters: tuple[str, ...] = ()  # of chat completions, which its API does not have
    takes_images: bool = False
    takes_tools: bool = False  # passes on the `tools` among them, and reads calls
    returns_tool_calls = False  # its config's key, by which AISBench's BFCL configs choose calls over text
    limit_key = ""  # the name under which the output limit is sent
    context_size: int | None = None  # tokens for prompt and reply together: the config's word, else from `discover`
    build: Mapping[str, Any] = {}  # what else the server said of the model in `discover`
    given: Mapping[str, Any] = {}  # the keys that its config gave it
    default_max_out_len: ClassVar[int | None] = 4096

    def __init__(
        self, generation_kwargs: dict[str, Any] | None = None, meta_template: dict[str, Any] | None = None
    ) -> None:
        self.generation_kwargs = dict(generation_kwargs or {})
        self.generation_kwargs.pop("num_return_sequences", None)  # each sample is a request of its own
        if self.generation_kwargs.get("n") not in (None, 1):
            raise ConfigError("For several samples a question, set `num_return_sequences`, not `n`.")
        self.formatter = Formatter(self.chat, meta_template)

    @staticmethod
    def translate_keys(keys: dict[str, Any]) -> dict[str, Any]:
        """For a class whose configs know our keys by other names."""
        return keys

    @property
    def address(self) -> str:
        """Where requests go, for messages: free of secrets."""
        return type(self).__name__

    def identity(self) -> dict[str, Any]:
        """Every setting that decides an answer. When one changes, stored answers are asked again."""
        name = self.given.get("model") or self.given.get("path") or type(self).__name__
        return {"model": name, **self.generation_kwargs, **self.own_identity()}

    def own_identity(self) -> dict[str, Any]:
        """For a user's class. We cannot know what its code makes of its keys, so both count."""
        keys = {key: value for key, value in self.given.items() if key not in _NOT_IN_IDENTITY}
        keys |= {key: redact(value) for key, value in keys.items() if isinstance(value, str)}
        return {"class": f"{type(self).__name__} {source_digest(type(self))}", **keys}

    def require_complete(self) -> None:
        """Raise `ConfigError` if a request cannot be made as configured. Scoring stored answers needs none."""

    async def discover(self, known: dict[str, Any]) -> None:
        """Complete `identity` by asking the server. `known` is the identity of the run being resumed."""

    def connect(self) -> AbstractAsyncContextManager[Backend]:
        """Opens what `send` needs. By default that is nothing, and the model is its own backend."""
        return nullcontext(self)

    async def send(self, request: Request, timing: Timing) -> Reply:
        raise ConfigError(f"{type(self).__name__} must define `send(request, timing)`.")

    def preview(self, request: Request) -> Any:
        """What would be sent, for --dry-run."""
        return stored_prompt(request.prompt)

    def concurrency(self, batch_size: int | None) -> int | None:
        """How many requests the backend wants at once; None to find that out while running."""
        return batch_size

    def usable_sampling(self, values: dict[str, Any]) -> dict[str, Any]:
        """Those of a benchmark's sampling values that a request to this model can carry."""
        return values if self.takes_parameters else {}

    def sampling(self, repeat: int) -> dict[str, Any]:
        """The sampling values of one repeat. Seeds are spread, since servers also use seed + 1."""
        if not repeat or (seed := self.generation_kwargs.get("seed")) is None:
            return self.generation_kwargs
        derived = int.from_bytes(hashlib.sha256(f"{seed}/{repeat}".encode()).digest()[:4], "big") >> 1
        return self.generation_kwargs | {"seed": derived}


def require_tools(model: Model) -> None:
    if not model.takes_tools:
        raise ConfigError(
            f"It needs tools, which {type(model).__name__} cannot take. "
            "Use a served chat model, such as vllm_api_general_chat."
        )
