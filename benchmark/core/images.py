"""Images in prompts. Each is checked and hashed once, when its data is loaded, and read again when it is due.

A row holds only an image's *reference*, which is `sha256:HASH` or a web address. So rows stay small, and a question is
the same question wherever its files lie.
"""

from __future__ import annotations

import atexit
import base64
import hashlib
import io
import os
import re
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from msgspec import Struct

from .errors import ConfigError, RunError

LARGEST_IMAGE = 64 * 2**20  # bytes; hosted services stop at 5 to 50 MB
NOISE = "noise:"  # and WIDTHxHEIGHT: the reference of an image that is made up anew for each request
_HASHED = "sha256:"
_WEB = ("http://", "https://")
# The formats that services take, by Pillow's names. An MPO is a camera's JPEG with a second picture behind it.
_SENT_AS_IS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_READ_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM", "ICO")


class Image(Struct, frozen=True, tag="image", omit_defaults=True):
    sha256: str  # empty for a web address and for noise
    source: str  # where its bytes are
    format: str = "png"
    detail: str | None = None  # OpenAI's choice of resolution, where the data makes one
    size: int = 0  # in bytes
    changed: int = 0  # its file's modification time, when it was hashed

    @property
    def is_on_the_web(self) -> bool:
        return self.source.lower().startswith(_WEB)

    @property
    def file_name(self) -> str:
        """Its name in a run folder."""
        return f"{self.sha256}.{self.format}"

    def read(self) -> bytes:
        if self.source.startswith(NOISE):
            from .noise import noise_png

            return noise_png(*map(int, self.source.removeprefix(NOISE).split("x")))
        try:
            with open(self.source, "rb") as file:
                if os.fstat(file.fileno()).st_mtime_ns == self.changed:
                    return file.read()
            cause = "it changed during the run"
        except OSError as error:
            cause = str(error.strerror)
        raise RunError(f"Cannot send the image {self.source}: {cause}. Stored answers are safe: add --reuse.")

    def url(self) -> str:
        """What a service is given. A web address is passed on, and never fetched here."""
        if self.is_on_the_web:
            return self.source
        return f"data:image/{self.format};base64,{base64.b64encode(self.read()).decode('ascii')}"

    def stored(self) -> dict[str, str]:
        """The form in `origin_prompt` and in fingerprints."""
        place = {"file": self.file_name} if self.sha256 else {"url": self.source}
        return {"type": "image", **place, **({"detail": self.detail} if self.detail else {})}


_known: dict[str, Image] = {}  # by reference
_of_file: dict[Path, Image] = {}


def image_reference(given: Any, folder: Path = Path()) -> str:
    """Check an image as data gives it: a path from `folder`, a URL, bytes, or Parquet's `bytes` and `path`."""
    if isinstance(given, Mapping):
        given = given.get("bytes") or given.get("path") or given.get("url")
    if isinstance(given, bytes):
        return _remember(_checked(given, "The image"))
    if not isinstance(given, str | os.PathLike) or not (text := os.fspath(given).strip()):
        raise ConfigError(f"{given!r:.60} is not an image. Give its path, a URL or its bytes.")
    if text in _known or text.lower().startswith(_WEB):
        return text
    if text.startswith("data:"):
        return _remember(_checked(_decoded(text.partition(",")[2]), "The image in the data URL"))
    if text.startswith(("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR")):  # how the usual formats begin in base64
        return _remember(_checked(_decoded(text), "The image in base64"))
    return _remember(_from_file(_found(text, folder)))


def image_of(reference: Any) -> Image:
    """The image behind a reference, or behind anything that `image_reference` takes."""
    reference = image_reference(reference)
    return _known.get(reference) or Image("", reference)


def as_png(image: Image) -> Image:
    """For a server that lacks the image's own format."""
    import PIL.Image

    with PIL.Image.open(image.source) as picture:
        return image_of(_png(picture))


def noise_reference(size: str) -> str:
    if not re.fullmatch(r"[1-9]\d{0,3}x[1-9]\d{0,3}", str(size)):
        raise ConfigError(f"`{size}` is not a size in pixels, such as 1024x768.")
    reference = NOISE + size
    _known[reference] = Image("", reference)
    return reference


def _remember(image: Image) -> str:
    _known[_HASHED + image.sha256] = image
    return _HASHED + image.sha256


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text + "==")
    except ValueError:
        raise ConfigError(
            "An image's base64 is damaged or cut short. A spreadsheet cuts long cells: give a path."
        ) from None


def _found(text: str, folder: Path) -> Path:
    """As it is written, or else as a file URL or Windows writes it, or with its accents in the form that macOS uses."""
    name = text.removeprefix("file://")
    forms = (name, unquote(name), name.replace("\\", "/"), normalize("NFD", name), normalize("NFC", name))
    paths = [folder / os.path.expanduser(form) for form in forms]
    if not (path := next(filter(os.path.isfile, paths), None)):
        raise ConfigError(f"There is no image at {paths[0].absolute()!s:.300}. Correct the path, or delete the row.")
    return path.absolute()


def _from_file(path: Path) -> Image:
    try:
        status = path.stat()
        if path not in _of_file or _of_file[path].changed != status.st_mtime_ns:
            _check_size(status.st_size, str(path))
            _of_file[path] = _checked(path.read_bytes(), str(path), path)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    return _of_file[path]


def _check_size(size: int, name: str) -> None:
    if size > LARGEST_IMAGE:
        raise ConfigError(f"{name} is over the limit of {LARGEST_IMAGE >> 20} MiB for an image. Make it smaller.")


def _checked(data: bytes, name: str, path: Path | None = None) -> Image:
    """Bytes that are in no file of their own get one, so that memory holds none of them."""
    _check_size(len(data), name)
    try:
        sendable, format = _sendable(data)
    except Exception as error:  # Pillow's decoders raise errors of many families
        cause = "it is in none of the usual formats" if "cannot identify" in str(error) else str(error).rstrip(".")
        raise ConfigError(f"{name} cannot be read as an image: {cause}. Save it again as PNG or JPEG.") from None
    sha256 = hashlib.sha256(sendable).hexdigest()
    if path is None or sendable is not data:
        path = _scratch_folder() / sha256
        try:
            if not path.exists():
                path.write_bytes(sendable)
        except OSError as error:
            raise ConfigError(f"Cannot write {path}: {error.strerror}. Set TMPDIR to a folder with room.") from None
    return Image(sha256, str(path), format, size=len(sendable), changed=path.stat().st_mtime_ns)


def _sendable(data: bytes) -> tuple[bytes, str]:
    """The same bytes and their format, or a PNG where services lack that format. Raises if the image is broken."""
    import PIL.Image

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of odd metadata, and of many pixels: too many still raise
        with PIL.Image.open(io.BytesIO(data), formats=_READ_FORMATS) as picture:
            if not (format := _SENT_AS_IS.get(picture.format or "")):
                return _png(picture), "png"
            # Decoding takes ten times as long as all the rest, so it is done only where nothing quicker tells.
            if format == "png":
                picture.verify()
            elif not (format == "jpeg" and data.endswith(b"\xff\xd9")):
                picture.load()
    return data, format


def _png(picture: Any) -> bytes:
    plain = picture if picture.mode in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA") else picture.convert("RGB")
    plain.save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


@cache
def _scratch_folder() -> Path:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="ais_bench-images-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
