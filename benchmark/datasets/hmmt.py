"""The Harvard-MIT Mathematics Tournament, as MathArena publishes each sitting."""

from __future__ import annotations

import re

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Hub, ModelScope
from .utils.files import typed_rows
from .utils.problems import without_directive


class _Problem(Struct):
    problem: str
    answer: str | int | float


def _card(name: str, size: int) -> Card:
    return Card(
        folder="hmmt",
        paper="Balunović et al. 2025, arXiv 2505.23281",
        licence="CC BY-NC-SA 4.0; the problems belong to HMMT",
        source=Hub(f"MathArena/{name}", splits={"test": "train"}),
        sizes={"test": size},
        files={"test": [f"{name}.jsonl"]},
        configs=(name,),
        summary_rows=(name,),
        modelscope=ModelScope(f"evalscope/{name}", splits={"test": "train"}),
        proof="golds",
    )


HMMT_FEB_2025 = _card("hmmt_feb_2025", 30)
HMMT_NOV_2025 = _card("hmmt_nov_2025", 30)
HMMT_FEB_2026 = _card("hmmt_feb_2026", 33)
_SITTINGS = {card.configs[0]: card for card in (HMMT_FEB_2025, HMMT_NOV_2025, HMMT_FEB_2026)}


@LOAD_DATASET.register_module()
class HMMTDataset(Benchmark):
    @staticmethod
    def read(path: str, name: str) -> Rows:
        if name not in _SITTINGS:
            raise ConfigError(f"No sitting `{name}`. There are: {', '.join(_SITTINGS)}.")
        for row in typed_rows(_SITTINGS[name].file(path), _Problem):
            answer = re.sub(r"(?<!\\)sqrt", r"\\sqrt", str(row.answer))  # one gold of November 2025 lacks the backslash
            yield {"problem": without_directive(row.problem), "answer": answer}

    def full_size(self) -> int | None:
        return _SITTINGS[self.keys["name"]].size("test")
