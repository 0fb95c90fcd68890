"""Made-up images for load tests, new at each call and nearly free to make."""

from __future__ import annotations

import io
import os
import zlib
from functools import cache

_COLOURS = 16  # half a byte for each pixel, about as much as a good JPEG of a photograph


def noise_png(width: int, height: int) -> bytes:
    """Random pixels in a new random palette. Every pixel changes, so no cache of bytes or of pixels can serve it."""
    before, after = _around_the_palette(width, height)
    palette = b"PLTE" + os.urandom(3 * _COLOURS)
    return b"".join((before, palette, zlib.crc32(palette).to_bytes(4, "big"), after))


@cache
def _around_the_palette(width: int, height: int) -> tuple[bytes, bytes]:
    import PIL.Image

    pixels = os.urandom(width * height).translate(bytes(value % _COLOURS for value in range(256)))
    picture = PIL.Image.frombytes("P", (width, height), pixels)
    picture.putpalette(bytes(3 * _COLOURS))
    picture.save(file := io.BytesIO(), "PNG", compress_level=0)
    before, _, rest = file.getvalue().partition(b"PLTE")
    return before, rest[3 * _COLOURS + 4 :]
