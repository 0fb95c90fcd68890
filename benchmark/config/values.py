"""Checks a config's plain values against a typed record."""

from __future__ import annotations

from typing import Any, TypeVar

import msgspec

from ..core.errors import ConfigError

Checked = TypeVar("Checked")


def checked(values: Any, kind: type[Checked], where: str) -> Checked:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise ConfigError(f"Bad value in {where}: {str(error).replace('$.', '')}") from None
