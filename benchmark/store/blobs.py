"""`blobs/`: images and large prompts, each stored once under its hash.

In `origin_prompt`, the `prompt` of a message with images is a list of `{"type": "text", "text": ...}` and
`{"type": "image", "file": ...}`; an image that is on the web has `url` in place of `file`. A large prompt keeps its
shape in the line, but only its two ends. The line's `prompt_file` then names the JSON of the whole.
"""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..core.errors import RunError
from ..core.messages import Json, Prompt, images_of, text_size
from ..core.redaction import without_keys
from .folder import RunFolder, jsonable, replacing

LARGE_PROMPT = 32_768  # characters
_END = 1000  # characters kept at each end of a text
_END_MESSAGES = 2
_NAME = re.compile(r"[0-9a-f]{64}\.[a-z]{3,4}")
_encode = msgspec.json.Encoder(enc_hook=jsonable).encode
_writing = threading.Lock()  # two jobs may have the same blob to write


class Blobs:
    def __init__(self, run: RunFolder) -> None:
        self._folder = run.root / "blobs"

    def keep(self, prompt: Prompt, origin_prompt: Json) -> tuple[Json, str | None]:
        """Store what is too bulky for a line. Returns the line's `origin_prompt` and `prompt_file`."""
        for image in images_of(prompt):
            if image.sha256:
                self._write(image.file_name, image.read)
        if text_size(prompt) <= LARGE_PROMPT:
            return origin_prompt, None
        whole = without_keys(_encode(origin_prompt))
        name = f"{hashlib.sha256(whole).hexdigest()}.json"
        self._write(name, lambda: whole)
        return abridged(origin_prompt), name

    def _write(self, name: str, content: Callable[[], bytes]) -> None:
        with _writing:
            if not (self._folder / name).exists():
                with replacing(self._folder / name) as file:
                    file.write(content())

    def path(self, name: str) -> Path | None:
        """The file that an image's `file` or a line's `prompt_file` names; None if it is gone, or is no such name."""
        return self._folder / name if _NAME.fullmatch(name) and (self._folder / name).is_file() else None

    def whole_prompt(self, line: Mapping[str, Any]) -> Any:
        """A prediction line's `origin_prompt`, with nothing left out."""
        if not (name := line.get("prompt_file")):
            return line.get("origin_prompt")
        if not (path := self.path(name)):
            raise RunError(f"The prompt {name} is missing from {self._folder}. Copy the whole run folder.")
        return msgspec.json.decode(path.read_bytes())


def abridged(value: Any) -> Any:
    """A stored prompt with the middle of each long text left out, and the middle of a long conversation."""
    if isinstance(value, str) and len(value) > 3 * _END:
        return f"{value[:_END]}\n\n[… {len(value) - 2 * _END:,} characters left out …]\n\n{value[-_END:]}"
    if isinstance(value, dict):
        return {key: abridged(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 3 * _END_MESSAGES and isinstance(value[0], dict) and "role" in value[0]:
        gap = {"role": "…", "prompt": f"[… {len(value) - 2 * _END_MESSAGES:,} messages left out …]"}
        value = [*value[:_END_MESSAGES], gap, *value[-_END_MESSAGES:]]
    return list(map(abridged, value))
