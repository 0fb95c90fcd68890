"""Sentences and words as IFBench sees them, from the libraries that its authors use."""

from __future__ import annotations

import string
from functools import cache
from typing import Any

from ..libraries import text_library

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
EDGES = string.punctuation + " "


def nltk() -> Any:
    return text_library("nltk", "IFBench")


def sentences(text: str) -> list[str]:
    return list(nltk().sent_tokenize(text))


def tokens(text: str) -> list[str]:
    """Words and punctuation marks."""
    return list(nltk().word_tokenize(text))


def unpunctuated(text: str) -> str:
    return text.translate(_NO_PUNCTUATION)


def bare_words(text: str) -> list[str]:
    return unpunctuated(text).split()


@cache
def stop_words() -> frozenset[str]:
    return frozenset(nltk().corpus.stopwords.words("english"))


def is_emoji(character: str) -> bool:
    return bool(text_library("emoji", "IFBench").is_emoji(character))


def syllables(word: str) -> int:
    return int(text_library("syllapy", "IFBench").count(word))
