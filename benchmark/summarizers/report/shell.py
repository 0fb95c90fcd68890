"""One HTML file that holds its own style, script and data, and may load nothing else."""

from __future__ import annotations

import hashlib
import html
import zlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from ...store.folder import jsonable, replacing
from ..terminal import Grid

ASSETS = Path(__file__).with_name("assets")
_encode = msgspec.json.Encoder(enc_hook=jsonable).encode


def pack(value: Any) -> bytes:
    """A value as compressed text, which `unpack` in page.js reads when it is needed."""
    return pack_text(_encode(value), level=1)


def pack_text(json_text: bytes, level: int) -> bytes:
    """For `unpackText` in page.js. `level` is zlib's; at 0 the text is copied behind a colon, which Base64 lacks."""
    return b64encode(zlib.compress(json_text, level)) if level else b":" + _inert(json_text)


def _inert(json_text: bytes) -> bytes:
    """Without a "<", no text can end its element or open a comment."""
    return json_text.replace(b"<", b"\\u003c")


def _as_html(block: str | Grid) -> str:
    if isinstance(block, str):
        return f"<p>{html.escape(block)}</p>"
    rows = (
        "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
        for tag, part in (("th", block[:1]), ("td", block[1:]))
        for row in part
    )
    return f'<div class="scroll"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'


def write_page(
    path: Path,
    title: str,
    data: Any,
    files: Sequence[Path],
    packs: Iterable[bytes] = (),
    plain: Iterable[str | Grid] = (),
) -> None:
    """`files` are the page's own .js and .css. They follow page.js and charts.js, and find `data` as `DATA`.

    `packs` are written first, so producing them may still add to `data`. `plain` are the sentences and tables
    that a reader sees where no script runs, as in a mail preview.
    """
    files = [ASSETS / "page.css", ASSETS / "page.js", ASSETS / "charts.js", *files]
    style, script = (
        "\n".join(file.read_text(encoding="utf-8") for file in files if file.suffix == ending)
        for ending in (".css", ".js")
    )
    script_hash = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    head, tail = (ASSETS / "page.html").read_text(encoding="utf-8").split("$data")
    texts = {"title": html.escape(title), "plain": "\n".join(map(_as_html, plain))}
    with replacing(path) as file:
        file.write(Template(head).substitute(texts, style=style, script_hash=script_hash).encode())
        for packed in packs:
            file.write(b'<script type="text/plain" class="pack">%b</script>\n' % packed)
        file.write(b'<script type="application/json" id="data">%b</script>' % _inert(_encode(data)))
        file.write(Template(tail).substitute(script=script).encode())
