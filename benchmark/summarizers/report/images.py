"""The images of a page's prompts: each once, reduced if it is large, until their share of the page is spent."""

from __future__ import annotations

import io
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from ...store.blobs import Blobs

BUDGET = 8 * 2**20
_LARGEST_COPIED = 60_000  # bytes
_LONGEST_SIDE = 900  # pixels; print in a photographed page is still readable
_FILE = re.compile(rb'"file":"([0-9a-f]{64}\.(?:png|jpeg|gif|webp))"')


class Images:
    def __init__(self) -> None:
        self._wanted: dict[str, Path | None] = {}

    def note(self, lines: bytes, blobs: Blobs) -> None:
        """Those that are noted first are the first to get room."""
        for name in map(bytes.decode, _FILE.findall(lines)):
            self._wanted[name] = self._wanted.get(name) or blobs.path(name)

    def data_urls(self) -> Iterator[tuple[str, str]]:
        left = BUDGET
        for name, path in self._wanted.items():
            if path and (url := _data_url(path)):
                if (left := left - len(url)) < 0:
                    return
                yield name, url


def _data_url(path: Path) -> str | None:
    """None for a file that is no image after all."""
    if path.stat().st_size <= _LARGEST_COPIED:
        return f"data:image/{path.suffix[1:]};base64,{b64encode(path.read_bytes()).decode()}"
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    small = io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB").save(small, "JPEG")
    return f"data:image/jpeg;base64,{b64encode(small.getvalue()).decode()}"
