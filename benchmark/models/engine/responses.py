"""What a protocol asks of a transport, and how a response becomes its reply or its fault."""

from __future__ import annotations

import asyncio
import json
import re
import time
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import responses as STATUS_NAMES
from time import perf_counter
from typing import Any, Protocol

import msgspec
from msgspec import Struct
from yarl import URL

from ...core.redaction import redacted_url
from ...core.replies import Reply, Request, Timing
from .faults import Cause, Fault, Unusable

REPLY_LIMIT = 16 * 2**20  # bytes of a body or of one stream line, and characters of a streamed reply
_LINE_LIMIT = 2**21  # of a stream, which may go on for ever with little or no content
_ERROR_LIMIT = 2**16
_DRAIN_SECONDS = 0.1
_NOT_DATA = (b":", b"id:", b"retry:")
_OBJECT = (b" {", b"{")
PING = re.compile(rb"(?i)\W*(?:ping|pong|keep.?alive|heartbeat)\b")
NextBytes = Callable[[], Awaitable[bytes]]  # whatever has arrived of a body; empty at its end


class Reader(Protocol):
    """Builds the reply of one attempt. Any method may raise `Fault`."""

    def read(self, data: bytes) -> int:
        """Take a whole body or one stream event. Returns how many characters of content it held."""

    def finish(self) -> Reply: ...


class Call(Struct):
    url: URL
    headers: Mapping[str, str]
    body: Any
    reader: Reader
    stream: bool = False
    read_headers: Callable[[Mapping[str, str]], None] | None = None


class Service(Protocol):
    async def call(self, request: Request) -> Call: ...

    def diagnose(self, status: int, text: str, request: Request) -> Fault: ...


async def refusal(
    service: Service, request: Request, status: int, headers: Mapping[str, str], more: NextBytes
) -> Fault:
    """The fault in a response whose status is not 200."""
    if 300 <= status < 400:
        target = redacted_url(headers.get("Location", "?"))
        return Fault(Cause.NOT_FOUND, f"HTTP {status}: redirected to {target}", "Use that URL.")
    body = await read_body(more, _ERROR_LIMIT)
    text = "(an over-long error page)" if body is None else body.decode(errors="replace")
    fault = service.diagnose(status, text or STATUS_NAMES.get(status, ""), request)
    if (wait := retry_after(headers)) is not None:
        fault.retry_after = wait
        if status == 402:  # OpenRouter: the requests in flight hold the balance
            fault.cause = Cause.OVERLOADED
    return fault


async def receive(call: Call, headers: Mapping[str, str], more: NextBytes, timing: Timing) -> Reply:
    """The reply in a response whose status is 200."""
    kind = headers.get("Content-Type", "")
    web_page = kind.startswith("text/html")
    if call.read_headers:
        call.read_headers(headers)
    if (call.stream and not web_page) or kind.startswith("text/event-stream"):
        await _read_events(more, call.reader, timing)
    elif (body := await read_body(more, REPLY_LIMIT)) is None:
        raise _oversize()
    elif web_page and body.lstrip().startswith(b"<"):
        raise Fault(Cause.NOT_FOUND, "HTTP 200 with a web page, not JSON", "Give the URL of the API.")
    else:
        call.reader.read(body.removeprefix(BOM_UTF8))
    return call.reader.finish()


class ServiceError(Exception):
    """For a reader to raise: a 200 reply, or an event in it, holds an error."""

    def __init__(self, data: bytes, reply: Reply | None = None) -> None:
        """`reply` is what had been generated before the error."""
        self.text, self.reply = data[:_ERROR_LIMIT].decode(errors="replace"), reply


def decode(decoder: msgspec.json.Decoder[Any], data: bytes) -> Any:
    """Decode a reply. Half a character, which a token limit can leave, must not cost the answer, nor 10.0 for 10."""
    try:
        return decoder.decode(data)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        try:
            mended = json.dumps(json.loads(data.decode(errors="replace")), ensure_ascii=False)
            return msgspec.convert(json.loads(mended.encode(errors="replace")), decoder.type, strict=False)
        except (ValueError, RecursionError, msgspec.MsgspecError):
            raise unreadable(data) from None


def unreadable(data: bytes) -> Exception:
    """Plain text may be an error message. Broken JSON is not diagnosed: the model's words may sound like one."""
    if not data.lstrip().startswith(b"{"):
        return ServiceError(data)
    words = f"The reply is cut off or malformed: {data[:_ERROR_LIMIT].decode(errors='replace')!r}"
    return Unusable(words, "Check that this config suits the server.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that a server asks for, in seconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _oversize(limit: str = f"{REPLY_LIMIT >> 20} MiB") -> Fault:
    message = f"The reply passed the limit of {limit} without ending"
    return Fault(Cause.OVERSIZE, message, "Set --max-out-len, and check that the server obeys it.")


async def read_body(more: NextBytes, limit: int) -> bytes | None:
    """None when the body is over the limit."""
    pieces, size = [], 0
    while piece := await more():
        pieces.append(piece)
        if (size := size + len(piece)) > limit:
            return None
    return b"".join(pieces)


async def _read_events(more: NextBytes, reader: Reader, timing: Timing) -> None:
    partial = bytearray()
    characters = lines_read = 0
    event = b""  # the name of the event that is being read
    while True:
        data = await more()
        now = perf_counter()
        lines = (data or b"\n").split(b"\n")
        if partial and len(lines) > 1:
            lines[0] = bytes(partial + lines[0])
            partial.clear()
        partial += lines.pop()
        for line in lines:
            if not line.startswith(b"data:"):
                line = line.removeprefix(BOM_UTF8).strip()
                if not line or line.startswith(b"event:"):
                    event = line[6:].strip()
                    continue
                if line.startswith(_NOT_DATA):
                    continue
                if line.startswith(b"error:"):
                    raise ServiceError(line[6:])
            line = line.removeprefix(b"data:")
            if event == b"error":
                raise ServiceError(line)
            if event and PING.match(event):
                continue
            if not line.startswith(_OBJECT):
                if line.strip() == b"[DONE]":
                    return await _drain(more)
                if not line.strip() or PING.match(line):
                    continue
            if held := reader.read(line):
                characters += held
                timing.heard = now
                if timing.ticks is not None:
                    timing.ticks.append(now)
        if characters > REPLY_LIMIT or len(partial) > REPLY_LIMIT:
            raise _oversize()
        if (lines_read := lines_read + len(lines)) > _LINE_LIMIT:
            raise _oversize(f"{_LINE_LIMIT:,} lines")
        if not data:
            return None


async def _drain(more: NextBytes) -> None:
    """Reading the body's end frees the connection for the next request. The reply is whole without it."""
    with suppress(Exception):
        await asyncio.wait_for(more(), _DRAIN_SECONDS)
