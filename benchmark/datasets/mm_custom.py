"""AISBench's own format for users' questions with images."""

from __future__ import annotations

from pathlib import Path

from ..core.errors import ConfigError
from ..core.images import image_reference
from ..core.registry import LOAD_DATASET
from .base import Rows
from .load_only import LoadOnly, ShareGPTEvaluator
from .utils.datasets import get_data_path
from .utils.files import json_lines
from .utils.pictured import as_list


@LOAD_DATASET.register_module()
class MMCustomDataset(LoadOnly):
    """For load tests, as AISBench scores it 1 whatever the replies. `mm_type` and `num_frames` change nothing."""

    @staticmethod
    def read(path: str, mm_type: str = "path", num_frames: int = 5) -> Rows:
        file = Path(get_data_path(path))
        for row in json_lines(file, "type", "path", "question"):
            if row["type"] != "image":
                raise ConfigError(f"{file} has a row of type `{row['type']}`, and only images can be sent.")
            paths = as_list(row["path"])
            images = [image_reference(name, Path() if Path(name).is_file() else file.parent) for name in paths]
            yield {"content": row["question"], "images": images, "answer": row.get("answer", "")}


MMCustomEvaluator = ShareGPTEvaluator
