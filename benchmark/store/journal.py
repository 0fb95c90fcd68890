"""The replies to a sample that takes several requests, kept until its answer is stored."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from ..core.records import Reply, Request
from ..core.redaction import without_keys
from .folder import jsonable, replacing


class Unfinished:
    """Stands in for `send`. The file's name holds the fingerprint, so its replies answer the same requests in turn."""

    def __init__(self, path: Path, send: Callable[[Request], Awaitable[Reply]]) -> None:
        self._path, self._send, self._turn = path, send, 0
        self._replies: list[Reply] = []
        with suppress(OSError, msgspec.MsgspecError):
            self._replies = msgspec.json.decode(path.read_bytes(), type=list[Reply])

    async def __call__(self, request: Request) -> Reply:
        if self._turn == len(self._replies):
            if self._replies:  # the last reply needs no file: the answer is stored at once
                with replacing(self._path) as file:
                    file.write(without_keys(msgspec.json.encode(self._replies, enc_hook=jsonable)))
            self._replies.append(await self._send(request))
        self._turn += 1
        return self._replies[self._turn - 1]

    def discard(self) -> None:
        with suppress(OSError):  # there was no file, or the folder holds others
            self._path.unlink()
            self._path.parent.rmdir()
