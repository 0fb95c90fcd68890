"""The words, essays and documents that RULER's haystacks are made of."""

from __future__ import annotations

import hashlib
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from ...core.errors import ConfigError
from ..utils.download import Download, fetch_url
from ..utils.files import json_document, json_lines

FILES = {
    "essays": ("PaulGrahamEssays.json", "PaulGrahamEssays.jsonl"),
    "squad": ("squad.json", "dev-v2.0.json"),
    "hotpotqa": ("hotpotqa.json", "hotpot_dev_distractor_v1.json"),
}
# Where the authors' script gets them.
_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v2.0.json"
_HOTPOTQA = "https://huggingface.co/datasets/namlh2004/hotpotqa/resolve/7e54db4656209750ff487f6fdf8e39a66dba136b"


def save_corpora(saving: Download) -> None:
    saving.file("PaulGrahamEssays.jsonl")
    fetch_url(_SQUAD, saving.folder / "squad.json")
    fetch_url(f"{_HOTPOTQA}/hotpot_dev_distractor_v1.json", saving.folder / "hotpotqa.json")


@cache
def words(*kinds: str) -> list[str]:
    lists = (files("wonderwords").joinpath("assets").joinpath(f"{kind}list.txt").read_text("utf-8") for kind in kinds)
    return sorted({word.strip() for text in lists for word in text.splitlines()} - {""})


class Asked(Struct):
    question: str
    answers: list[str]
    needed: list[str]
    related: list[str]  # of the same article; they are the first distractors


class _Text(Struct):
    text: str


class _SquadQuestion(Struct):
    question: str
    answers: list[_Text]
    is_impossible: bool = False


class _Paragraph(Struct):
    context: str
    qas: list[_SquadQuestion]


class _Article(Struct):
    paragraphs: list[_Paragraph]


class _Squad(Struct):
    data: list[_Article]


class _Hotpot(Struct):
    question: str
    answer: str
    context: list[tuple[str, list[str]]]


class Corpora:
    def __init__(self, folder: Path | None) -> None:
        there = ((corpus, folder / name) for corpus, names in FILES.items() for name in reversed(names) if folder)
        self.files = {corpus: file for corpus, file in there if file.is_file()}
        self._questions: dict[str, tuple[list[Asked], list[str]]] = {}

    def checksum(self, corpus: str) -> str:
        return hashlib.sha256(self.files[corpus].read_bytes()).hexdigest()[:16]

    @cached_property
    def essay_words(self) -> list[str]:
        file = self.files["essays"]
        texts = (
            [json_document(file, _Text).text]
            if file.suffix == ".json"
            else [r["text"] for r in json_lines(file, "text")]
        )
        if not (found := " ".join(texts).split()):
            raise ConfigError(f"{file} has no text. Get it with --download and a new --data-dir.")
        return found

    def questions(self, corpus: str) -> tuple[list[Asked], list[str]]:
        """With all the corpus's documents."""
        if corpus not in self._questions:
            file = self.files[corpus]
            if not (asked := _squad(file) if corpus == "squad" else _hotpotqa(file)):
                raise ConfigError(f"{file} has no questions. Get it with --download and a new --data-dir.")
            self._questions[corpus] = asked, sorted({text for each in asked for text in (*each.needed, *each.related)})
        return self._questions[corpus]


def _squad(file: Path) -> list[Asked]:
    found = []
    for article in json_document(file, _Squad).data:
        related = [paragraph.context for paragraph in article.paragraphs]
        found += [
            Asked(asked.question, [answer.text for answer in asked.answers], [paragraph.context], related)
            for paragraph in article.paragraphs
            for asked in paragraph.qas
            if not asked.is_impossible
        ]
    return found


def _hotpotqa(file: Path) -> list[Asked]:
    return [
        Asked(row.question, [row.answer], [f"{title}\n{''.join(sentences)}" for title, sentences in row.context], [])
        for row in json_document(file, list[_Hotpot])
    ]
