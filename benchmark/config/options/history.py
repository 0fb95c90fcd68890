"""The options of keeping track of runs."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError
from dataclasses import dataclass

from ...core.errors import ConfigError
from .flag import flag

_TAG = re.compile(r"[\w./-]{1,100}=[^\x00-\x1f\x7f]{1,500}")


def _tag(text: str) -> str:
    if not (_TAG.fullmatch(text) and text.isprintable()):
        raise ArgumentTypeError("give KEY=VALUE words, such as build=int4, and any config file before the flag")
    return text


@dataclass(frozen=True)
class History:
    """History and CI"""

    tag: list[str] | None = flag(
        "label the run; with --history, list only such runs", type=_tag, nargs="+", metavar="KEY=VALUE"
    )
    history: str | None = flag(
        "list the runs in a work folder, and write their leaderboard and trends", nargs="?", const="", metavar="DIR"
    )
    junit: str | None = flag("also write the outcome as JUnit XML", metavar="FILE")

    @property
    def tags(self) -> dict[str, str]:
        tags: dict[str, str] = {}
        for word in self.tag or ():
            key, _, value = word.partition("=")
            if tags.setdefault(key, value) != value:
                raise ConfigError(f"--tag gives `{key}` two values. A run has one for each key.")
        return tags
