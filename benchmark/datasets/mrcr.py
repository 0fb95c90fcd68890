"""OpenAI's MRCR: repeat one of several like replies from far back in a conversation."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import msgspec

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.lengths import checked_lengths
from .utils.shards import data_files, streamed_records

_BINS = [2**power for power in range(13, 21)]  # each holds the lengths above half of it
_CHARACTERS_PER_TOKEN = 5  # of its prose, roughly; the authors count with o200k_base
_NEEDLES = (2, 4, 8)


def _save(saving: Download) -> None:
    for needles in _NEEDLES:
        for part in (0, 1):
            saving.file(f"{needles}needle/{needles}needle_{part}.parquet")


CARD = Card(
    folder="mrcr",
    paper="OpenAI 2025, after Vodrahalli et al. 2024, arXiv 2409.12640",
    licence="MIT",
    source=Hub("openai/mrcr"),
    modelscope=ModelScope("openai-mirror/mrcr"),
    sizes={"test": 2400},
    save=_save,
)


@LOAD_DATASET.register_module()
class MRCRDataset(Benchmark):
    """`context_lengths` picks the bins that end at these lengths. No conversation is cut."""

    card = CARD

    @staticmethod
    def read(path: str, context_lengths: Sequence[int] = _BINS, needles: Sequence[int] = _NEEDLES) -> Rows:
        if unknown := set(wanted := checked_lengths(context_lengths)).difference(_BINS):
            raise ConfigError(f"No bin ends at {min(unknown)}. Give --context-lengths from: 8k 16k 32k ... 1m.")
        for file in data_files(CARD.locate(path), "**/*.parquet", "**/test*.jsonl*", "**/*needle.jsonl*"):
            for number, record in enumerate(streamed_records(file), 1):
                try:
                    messages = msgspec.json.decode(record["prompt"], type=list[dict[str, str]])
                    row = {name: record[name] for name in ("answer", "random_string_to_prepend", "n_needles")}
                    tokens = sum(len(message["content"]) for message in messages) / _CHARACTERS_PER_TOKEN
                except (KeyError, TypeError, msgspec.MsgspecError) as error:
                    raise ConfigError(f"{file}, row {number}: {error!r}. Use the benchmark's own file.") from None
                length = next((end for end in _BINS if tokens <= end), _BINS[-1])
                if length in wanted and row["n_needles"] in needles:
                    yield row | {"messages": messages, "context_length": length}


@ICL_EVALUATORS.register_module()
class MRCREvaluator(SampleEvaluator):
    """Nothing unless the reply begins with the row's random string; then difflib's ratio of the rest."""

    metrics, binary = ("score",), False

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        reply, prefix = str(answer).lstrip(), row["random_string_to_prepend"]  # a line break often follows a thought
        if not reply.startswith(prefix):
            return Grade(False, {"score": 0}, note=f"It does not begin with {prefix}.")
        ratio = SequenceMatcher(None, reply.removeprefix(prefix), reference.removeprefix(prefix)).ratio()
        return Grade(ratio == 1, {"score": 100 * ratio})
