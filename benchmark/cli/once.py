"""A flag that is given twice must not lose its first value."""

from __future__ import annotations

import argparse
from typing import Any

from ..core.errors import ConfigError


class Once(argparse.Action):
    """Takes a value, and the same one again. JSON objects are joined, where they agree."""

    def __call__(self, parser: object, given: argparse.Namespace, value: Any, flag: str | None = None) -> None:
        earlier = vars(given)[self.dest]
        if isinstance(earlier, dict) and all(earlier.get(key, item) == item for key, item in value.items()):
            value = earlier | value
        elif earlier is not None and earlier != value:
            raise ConfigError(f"{flag} is given twice, with different values. Give it once.")  # which may be keys
        setattr(given, self.dest, value)
