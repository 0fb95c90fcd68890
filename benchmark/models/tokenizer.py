"""A service's tokenizer, for load tests."""

from __future__ import annotations

import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..core.errors import ConfigError

_FEWEST_WORDS = 16


class Tokenizer:
    """`tokenizer.json` is read without `transformers`, which takes seconds to import."""

    def __init__(self, path: str, trust_remote_code: bool) -> None:
        self.path, place = path, Path(path).expanduser()
        if not place.exists():
            raise ConfigError(f"There is no tokenizer at {path}. Give its folder with --path, or leave `path` empty.")
        file = place if place.is_file() else place / "tokenizer.json"
        self._is_file = file.is_file()
        try:
            self._tokenizer = _from_file(file) if self._is_file else _from_folder(place, trust_remote_code)
        except Exception as error:  # `tokenizers` raises nothing narrower
            reason = str(error).strip().partition("\n")[0]
            raise ConfigError(f"Cannot load the tokenizer at {path}: {reason}. Give its tokenizer.json.") from None

    def count(self, texts: list[str]) -> list[int]:
        if self._is_file:
            return list(map(len, self._tokenizer.encode_batch(texts, add_special_tokens=False)))
        return [len(self._tokenizer.encode(text, add_special_tokens=False)) for text in texts]

    @cached_property
    def words(self) -> list[str]:
        """Words that are one token each, at the start of a text and after a space."""
        decoded = (self._tokenizer.decode([id]).strip() for id in self._tokenizer.get_vocab().values())
        plain = sorted({word for word in decoded if re.fullmatch("[a-z]{2,10}", word)})
        counts = self.count([f"{word} {word}" for word in plain])
        words = [word for word, count in zip(plain, counts, strict=True) if count == 2]
        if len(words) < _FEWEST_WORDS:
            raise ConfigError(f"The tokenizer at {self.path} has too few whole words to make prompts of. Check --path.")
        return words


def _from_file(file: Path) -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(file))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _from_folder(folder: Path, trust_remote_code: bool) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)


@cache
def load_tokenizer(path: str, trust_remote_code: bool = False) -> Tokenizer:
    return Tokenizer(path, trust_remote_code)
