"""Declares an option once, for both the command line and `run()`."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from dataclasses import field
from typing import Any


def flag(help: str, *aliases: str, default: Any = None, **argparse_settings: Any) -> Any:
    """A field of `Options`, with the flag `--field-name`. A default of False makes it a switch."""
    if default is False:
        argparse_settings.setdefault("action", "store_true")
    return field(default=default, metadata={"aliases": aliases, "help": help, **argparse_settings})


def flag_name(option: str) -> str:
    return "--" + option.replace("_", "-")


def number(kind: type, least: float, most: float = float("inf")) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        limits = f"of at least {least}" if most == float("inf") else f"from {least} to {most}"
        what = "whole number" if kind is int else "number"
        raise argparse.ArgumentTypeError(f"`{text}` is not a {what} {limits}")

    return parse


def json_object(text: str) -> dict[str, Any]:
    try:
        if isinstance(value := json.loads(text), dict):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("""give a JSON object in single quotes: '{"temperature": 0.6}'""")
