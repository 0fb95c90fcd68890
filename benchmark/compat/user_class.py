"""What the base classes for users' models share."""

from __future__ import annotations

from typing import Any

from ..config.describe import digest
from ..core.introspection import own_classes
from ..core.redaction import log, redact

# They say where a model is and how it is used, or are in its identity already.
_NOT_IN_IDENTITY = frozenset(
    ("url", "host_ip", "host_port", "enable_ssl", "api_key", "headers", "stream", "retry", "verbose", "timeout")
) | {"abbr", "attr", "batch_size", "request_rate", "traffic_cfg", "max_out_len", "generation_kwargs", "model", "path"}


def source_digest(kind: type) -> str:
    """A hash of the user's part of a class."""
    return digest(own_classes(kind), 6)


class UserClass:
    """We cannot know what a user's code makes of its keys, so a change to either asks the questions again."""

    logger = log
    _given: dict[str, Any]

    def __new__(cls, *arguments: Any, **keys: Any) -> Any:
        model = super().__new__(cls)
        model._given = {key: value for key, value in keys.items() if key not in _NOT_IN_IDENTITY}
        return model

    def own_identity(self) -> dict[str, Any]:
        given = {key: redact(value) if isinstance(value, str) else value for key, value in self._given.items()}
        return {"class": f"{type(self).__name__} {source_digest(type(self))}", **given}
