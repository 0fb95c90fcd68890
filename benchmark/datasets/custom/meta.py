"""`<file>.meta.json`: how many rows to send, in which order, and with which output limits."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...core.errors import ConfigError, check_keys
from ...openicl.table import Table
from ..utils.datasets import get_data_path
from ..utils.files import text_lines

_Length = Annotated[int, Meta(ge=1)]
_MOST_REQUESTS = 10_000_000
_SEED = 0  # a fixed draw lets --reuse keep its answers


class _Params(Struct, forbid_unknown_fields=True):
    min_value: _Length | None = None
    max_value: _Length | None = None
    percentage_distribute: list[tuple[_Length, Annotated[float, Meta(ge=0, le=1)]]] = []


class _OutputConfig(Struct, forbid_unknown_fields=True):
    method: Literal["uniform", "percentage"]
    params: _Params

    def __post_init__(self) -> None:
        low, high, shares = self.params.min_value, self.params.max_value, self.params.percentage_distribute
        if self.method == "uniform" and not (low and high and low <= high):
            raise ValueError("`uniform` needs `min_value` and a `max_value` that is no smaller")
        if self.method == "percentage" and abs(sum(share for _, share in shares) - 1) > 1e-6:
            raise ValueError("the shares of `percentage_distribute` must add up to 1")

    def lengths(self, count: int, draw: random.Random) -> list[int]:
        if self.method == "uniform":
            return [draw.randint(self.params.min_value or 1, self.params.max_value or 1) for _ in range(count)]
        shares = self.params.percentage_distribute
        lengths = [length for length, share in shares for _ in range(int(count * share + 1e-9))]
        lengths += [shares[-1][0]] * (count - len(lengths))
        draw.shuffle(lengths)
        return lengths


class Sampling(Struct):
    request_count: Annotated[int, Meta(ge=1, le=_MOST_REQUESTS)] | None = None
    sampling_mode: Literal["default", "random", "shuffle"] = "default"
    output_config: _OutputConfig | None = None

    def apply(self, table: Table) -> Table:
        if self == Sampling():
            return table
        draw, size = random.Random(_SEED), len(table)
        count = self.request_count or size
        positions = [position % size for position in range(count)]
        if self.sampling_mode == "random":
            positions[count - count % size :] = draw.sample(range(size), count % size)
        if self.sampling_mode != "default":
            draw.shuffle(positions)
        chosen = table.select(positions)
        if not self.output_config:
            return chosen
        lengths = self.output_config.lengths(count, draw)
        return Table(row | {"max_out_len": length} for row, length in zip(chosen, lengths, strict=True))


def read_meta(data: Path, meta_path: str | None, other_keys: tuple[str, ...] = ()) -> tuple[Sampling, dict[str, Any]]:
    """The sampling that the file beside the data asks for, and those of `other_keys` that it sets."""
    path = Path(get_data_path(meta_path)) if meta_path else data.with_name(data.name + ".meta.json")
    if not path.exists():
        return Sampling(), {}
    try:
        given = msgspec.json.decode("".join(text_lines(path)), type=dict)
        given = {key: value for key, value in given.items() if value not in (None, "", {})}
        check_keys(given, (*Sampling.__struct_fields__, *other_keys), str(path))
        return msgspec.convert(given, Sampling, strict=False), {key: given[key] for key in other_keys if key in given}
    except msgspec.MsgspecError as error:
        raise ConfigError(f"{path}: {str(error).replace('$.', '')}.") from None
