"""ARC: school science questions."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.choices import checked_letter, lettered
from .utils.download import Download, Hub, ModelScope
from .utils.files import split_files, typed_rows

_AUTHORS_SPLITS = {"train": "Train", "validation": "Dev", "test": "Test"}
_SIZES = {
    "ARC-Challenge": {"train": 1119, "validation": 299, "test": 1172},
    "ARC-Easy": {"train": 2251, "validation": 570, "test": 2376},
}


class _Option(Struct):
    text: str
    label: str


class _AuthorsQuestion(Struct):
    stem: str
    choices: list[_Option]


class _HubOptions(Struct):
    text: list[str]
    label: list[str]


class _Line(Struct):
    question: str | _AuthorsQuestion
    answerKey: str
    choices: _HubOptions | None = None


def _rows(file: Path, all_questions: bool) -> Rows:
    for line in typed_rows(file, _Line):
        if not isinstance(line.question, str):
            question, options = line.question.stem, line.question.choices
        elif line.choices:
            question, options = line.question, list(map(_Option, line.choices.text, line.choices.label))
        else:
            raise ConfigError(f"{file} has a question with no `choices`. Use the benchmark's own file.")
        texts = [option.text for option in options]
        if all_questions or len(texts) == 4:
            yield {
                "question": question,
                **{f"text{letter}": text for letter, text in zip("ABCDE", texts + [""] * 5, strict=False)},
                "choices": texts,
                "options": lettered(texts),
                "answerKey": checked_letter(line.answerKey, [option.label for option in options], file),
            }


def _save(saving: Download) -> None:
    for name, sizes in _SIZES.items():
        for split, size in sizes.items():
            saving.write_lines(f"{name}-{split}.jsonl", saving.rows(split, name), None if split == "train" else size)


CARD = Card(
    folder="arc",
    paper="Clark et al. 2018, arXiv 1803.05457",
    licence="CC BY-SA 4.0",
    source=Hub("allenai/ai2_arc"),
    sizes={f"{name} test": sizes["test"] for name, sizes in _SIZES.items()},
    save=_save,
    configs=("arc_c", "arc_e"),
    summary_rows=("ARC-c", "ARC-e"),
    modelscope=ModelScope("allenai/ai2_arc"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class ARCDataset(Benchmark):
    """A few questions have three or five options, which a prompt made of textA to textD cannot ask.

    `all_questions` is for prompts that use `options` or `choices`. Without it, the score is marked partial.
    """

    card = CARD

    @staticmethod
    def read(path: str, name: str, all_questions: bool = False) -> Splits:
        names = {
            split: [f"{name}-{split}.jsonl", f"{name}-{theirs}.jsonl", f"{name}/{name}-{theirs}.jsonl"]
            for split, theirs in _AUTHORS_SPLITS.items()
        }
        folder = CARD.locate(path)
        splits = split_files(folder, names, partial(_rows, all_questions=all_questions))
        return splits | {theirs: splits[split] for split, theirs in _AUTHORS_SPLITS.items()}

    def full_size(self) -> int | None:
        split = self.reader.test_split.lower()
        return _SIZES.get(self.keys["name"], {}).get("validation" if split in ("dev", "val") else split)
