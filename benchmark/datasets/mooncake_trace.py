"""Traces in Mooncake's format (Qin et al. 2024, arXiv 2407.00079): times, lengths and shared blocks, without text."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.registry import LOAD_DATASET
from .load_only import Generated
from .utils.datasets import get_data_path
from .utils.files import typed_rows
from .utils.filler import Filler


class _Traced(Struct):
    timestamp: float | None = None  # milliseconds
    input_length: Annotated[int, Meta(ge=1, le=2**24)] | None = None
    output_length: Annotated[int, Meta(ge=0)] | None = None
    hash_ids: list[int] | None = None  # prompts that share an id share that block
    input_text: str | None = None

    def __post_init__(self) -> None:
        if not (self.input_length or self.input_text):
            raise ValueError("It needs `input_length` or `input_text`")


@LOAD_DATASET.register_module()
class MooncakeTraceDataset(Generated):
    """The two offsets keep a part of the trace, in milliseconds; with `auto_offset`, counted from its first row."""

    @staticmethod
    def read(
        path: str,
        block_size: int = 512,
        fixed_schedule_auto_offset: bool = False,
        fixed_schedule_start_offset: float = 0,
        fixed_schedule_end_offset: float = -1,
        generated_prompts_path: str | None = None,  # accepted; prompts are made afresh
        model_path: str = "",
        trust_remote_code: bool = False,
        random_seed: int | None = None,
        count: int | None = None,
    ) -> Iterator[Row]:
        from numpy.random import default_rng

        if not path:
            raise ConfigError("It has no `path`. Name your trace with --cfg-options datasets.path=FILE.")
        if not (isinstance(block_size, int) and block_size >= 1):
            raise ConfigError("`block_size` must be a whole number of at least 1.")
        traced = list(typed_rows(Path(get_data_path(path)), _Traced))
        zero = min((row.timestamp or 0 for row in traced), default=0) if fixed_schedule_auto_offset else 0
        end = fixed_schedule_end_offset if fixed_schedule_end_offset >= 0 else float("inf")
        traced = [row for row in traced if fixed_schedule_start_offset <= (row.timestamp or zero) - zero <= end]
        filler, salt = (
            Filler(model_path, trust_remote_code),
            secrets.randbits(63) if random_seed is None else random_seed,
        )
        unshared = default_rng(salt)

        def blocks(row: _Traced) -> Iterator[str]:
            left = row.input_length or 0
            for id in (row.hash_ids or [])[: -(-left // block_size)]:
                yield filler.text(min(left, block_size), default_rng([salt, id % 2**64, 1]))
                left -= block_size
            if left > 0:
                yield filler.text(left, unshared)

        for row in traced[:count]:
            limit = None if row.output_length is None else max(1, row.output_length)
            prompt = row.input_text or " ".join(blocks(row))
            yield {"prompt": prompt, "timestamp": row.timestamp, "max_out_len": limit, "answer": ""}
