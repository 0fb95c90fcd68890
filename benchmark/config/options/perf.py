"""The options of load tests."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError
from dataclasses import dataclass, fields

from ...core.errors import ConfigError
from ...core.redaction import log
from .flag import flag, flag_name, number

MOST_CONCURRENCY, HIGHEST_RATE = 100_000, 64_000
_SECONDS, _TOKENS = number(float, 0.01, 86_400), number(int, 1, 2**20)


def _size(text: str) -> str:
    if not (sides := re.fullmatch(r"(\d{1,9})(?:\s?[x×*]\s?(\d{1,9}))?", str(text).strip().lower())):
        raise ArgumentTypeError(f"`{text}` is not a size in pixels, such as 1024x768")
    return "x".join(str(number(int, 1, 8192)(side or sides[1])) for side in sides.groups())


@dataclass(frozen=True)
class LoadTest:
    """Load tests (--mode perf)"""

    pressure: bool = flag("keep every lane busy, cycling the data", default=False)
    pressure_time: float | None = flag("seconds of --pressure (default: 15)", type=_SECONDS, metavar="S")
    duration: float | None = flag("send each load for S seconds, cycling the data", type=_SECONDS, metavar="S")
    use_timestamp: bool = flag("send each row at its timestamp", default=False)
    sweep_concurrency: list[int] | None = flag(
        "one load at each concurrency", type=number(int, 1, MOST_CONCURRENCY), nargs="+", metavar="N"
    )
    sweep_rate: list[float] | None = flag(
        "one load at each request rate", type=number(float, 0.001, HIGHEST_RATE), nargs="+", metavar="R"
    )
    slo: list[str] | None = flag("objectives, such as 'ttft:p99<500ms tpot:p90<40ms'", nargs="+", metavar="RULE")
    slo_search: str | None = flag("find the highest load that meets --slo", choices=("concurrency", "rate"))
    input_len: int | None = flag("tokens in each synthetic prompt", type=_TOKENS, metavar="N")
    output_len: int | None = flag("output limit of each synthetic prompt", type=_TOKENS, metavar="N")
    prefix_len: int | None = flag("leading tokens that synthetic prompts share", type=number(int, 0), metavar="N")
    image_size: str | None = flag("pixels of each synthetic image, such as 1024x768", type=_size, metavar="WxH")
    num_images: int | None = flag("images in each synthetic prompt", type=number(int, 1, 256), metavar="N")
    load_workers: int | None = flag("processes that send the load", type=number(int, 1, 1024), metavar="N")

    def load_flags(self) -> list[str]:
        """Those of this section that were given."""
        given = (each.name for each in fields(LoadTest) if getattr(self, each.name) is not each.default)
        return list(map(flag_name, given))

    def refuse_load_flags(self) -> None:
        """For the other modes. AISBench accepts its own two flags there, so they only get a warning."""
        if ours := [name for name in self.load_flags() if not name.startswith("--pressure")]:
            raise ConfigError(f"{ours[0]} is for load tests. Add --mode perf, or leave it out.")
        for name in self.load_flags():
            log.warning("%s has no effect without --mode perf.", name)
