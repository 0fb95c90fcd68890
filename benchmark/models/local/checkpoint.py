"""Tells whether a folder of weights still holds the same model."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from ...core.errors import ConfigError

_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_MODEL_FILE = re.compile(
    r".*\.(safetensors|jinja|model)|.*model.*\.bin|((generation|tokenizer|adapter)_)?config\.json|tokenizer\.json"
)
_SAMPLES, _SAMPLE_BYTES = 256, 4096


def contents_hash(path: str, key: str, needed: str = "") -> str | None:
    """None for a name on the Hub. Large files are sampled, since training changes nearly every byte."""
    folder = Path(path)
    if not os.path.isdir(folder):
        if _HUB_NAME.fullmatch(path) and not os.path.exists(folder):
            return None
        raise ConfigError(f"`{key}` must be a folder or a Hugging Face name, and there is no folder {path}.")
    if needed and not any(folder.glob(f"**/{needed}")):
        is_adapter = (folder / "adapter_config.json").exists()
        fix = "Give it as `peft_path`, and its base model as `path`." if is_adapter else "Give a model's folder."
        raise ConfigError(f"{path} has no {needed}. {fix}")
    digest = hashlib.sha256()
    try:
        for file in sorted(file for file in folder.iterdir() if _MODEL_FILE.fullmatch(file.name) and file.is_file()):
            size = file.stat().st_size
            digest.update(f"{file.name}:{size}".encode())
            with file.open("rb", buffering=0) as contents:
                for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                    contents.seek(offset)
                    digest.update(contents.read(_SAMPLE_BYTES))
    except OSError as error:
        raise ConfigError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return digest.hexdigest()[:12]
