"""The optional libraries behind the text metrics."""

from __future__ import annotations

import importlib
import logging
import warnings
from functools import cache
from typing import Any

from ..core.errors import missing_extra


@cache
def text_library(module: str, needed_by: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # jieba's source has invalid escapes, and imports pkg_resources
            return importlib.import_module(module)
    except ImportError:
        raise missing_extra(needed_by, "text") from None


def chinese_words(text: str) -> list[str]:
    jieba = text_library("jieba", "Splitting Chinese into words")
    jieba.setLogLevel(logging.WARNING)
    return [word for word in jieba.cut(text) if not word.isspace()]
