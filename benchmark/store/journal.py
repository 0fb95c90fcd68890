"""The finished steps of samples that have no answer yet, so that no request is paid for twice.

Each such sample has a file in `predictions/<model>/unfinished/`, with a line for each reply, keyed by its request.
"""

from __future__ import annotations

import asyncio
import hashlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from ..core.errors import RunError
from ..core.messages import images_of, stored_prompt
from ..core.redaction import without_keys
from ..core.replies import Reply, Request, Send, Usage
from .folder import jsonable, write_error

_encode = msgspec.json.Encoder(enc_hook=jsonable).encode


class _Step(Struct):
    request: str
    reply: Reply


class Journal:
    """The files of one model on one dataset."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.samples = {path.stem for path in folder.glob("*.json*")}


class Steps:
    """Stands in for `send` while one sample is under way, and answers from its file where it can.

    A reply is written as soon as the sample waits for anything else. The last one needs no line, because the answer is
    stored first; so a sample of one request writes nothing.
    """

    def __init__(self, journal: Journal, sample: str, send: Send, is_other_model: Callable[[str | None], bool]) -> None:
        self._journal, self._sample, self._send = journal, sample, send
        self._is_other_model = is_other_model
        self._unwritten: list[tuple[Request, Reply]] = []
        self._finished: dict[str, deque[Reply]] = {}
        self._in_order: deque[Reply] = deque()
        self.model: str | None = None  # who answered; another model than the run's, if one took any step
        self.interrupted = False  # a request failed, as against the inferencer refusing its replies
        if sample in journal.samples:
            self._read()

    def _path(self, ending: str) -> Path:
        return self._journal.folder / (self._sample + ending)

    def _read(self) -> None:
        with suppress(OSError):
            for line in self._path(".jsonl").read_bytes().splitlines():
                with suppress(msgspec.MsgspecError, UnicodeDecodeError):  # torn by a kill
                    step = msgspec.json.decode(line, type=_Step)
                    self._finished.setdefault(step.request, deque()).append(step.reply)
        with suppress(OSError, msgspec.MsgspecError):
            self._in_order.extend(map(_from_format_1, msgspec.json.decode(self._path(".json").read_bytes())))

    async def __call__(self, request: Request, send: Send | None = None) -> Reply:
        """Another `send` makes a step of something else, such as a tool's result."""
        reply = self._recalled(request) or await self._asked(request, send or self._send)
        if request.to is None and reply.model and not self._is_other_model(self.model):
            self.model = reply.model
        return reply

    def _recalled(self, request: Request) -> Reply | None:
        if self._in_order:
            return self._in_order.popleft()
        replies = self._finished.get(_key(request)) if self._finished else None
        while replies:
            reply = replies.popleft()
            if request.to or not self._is_other_model(reply.model):  # a partner has a name of its own
                return reply
        return None

    async def _asked(self, request: Request, send: Send) -> Reply:
        self.write()
        try:
            reply = await send(request)
        except Exception:
            self.interrupted = True
            raise
        if not reply.rejected:
            # An inferencer may go on to change the list of messages that it sent.
            self._unwritten.append((structs.replace(request, prompt=copy(request.prompt)), reply))
            asyncio.get_running_loop().call_soon(self._write_meanwhile)
        return reply

    def retract(self) -> None:
        """Forget the reply that just came, and keep the earlier ones, so that the next attempt asks for it again."""
        self._unwritten.clear()
        self.interrupted = True

    def _write_meanwhile(self) -> None:
        if self._unwritten:
            with suppress(RunError):  # the next step meets it again, where it can be reported
                self.write()

    def write(self) -> None:
        if not self._unwritten:
            return
        lines = b"".join(b"\n" + _encode(_Step(_key(request), reply)) for request, reply in self._unwritten)
        try:
            self._journal.folder.mkdir(parents=True, exist_ok=True)
            with self._path(".jsonl").open("ab") as file:
                file.write(without_keys(lines))
        except OSError as error:
            raise write_error(self._path(".jsonl"), error) from None
        self._unwritten.clear()
        self._journal.samples.add(self._sample)

    def discard(self) -> None:
        self._unwritten.clear()
        if self._sample in self._journal.samples:
            self._journal.samples.remove(self._sample)
            for ending in (".jsonl", ".json"):
                self._path(ending).unlink(missing_ok=True)
            with suppress(OSError):  # the folder holds others
                self._journal.folder.rmdir()


def _key(request: Request) -> str:
    if images_of(request.prompt):  # which are the same wherever their files lie
        request = structs.replace(request, prompt=stored_prompt(request.prompt))
    return hashlib.sha256(_encode(request)).hexdigest()[:16]


def _from_format_1(old: dict[str, Any]) -> Reply:
    """Release 0.1.0 kept a conversation's replies as one JSON list, in the order of their requests."""
    usage = Usage(old["input_tokens"], old["output_tokens"], old["cached_tokens"])
    kept = {name: old[name] for name in ("finish_reason", "rejected", "error", "unopened_thought")}
    return Reply.of(old["text"], old["reasoning"], usage=usage, notes=old["extra"], **kept)
