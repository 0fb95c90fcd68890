"""Child processes that run our own code and are trusted: how one is started, and how messages pass.

A message is a pickle behind its length. Model-written code never runs in one: see `grading/sandbox`.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from typing import IO, Any

_HEADER_BYTES = 8


def _command(entry: str) -> list[str]:
    """The child gets our import path, and never the current folder, where a user's `random.py` may lie."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; from {entry} import serve; serve()"
    return [sys.executable, "-uc", start, *filter(None, map(str, sys.path))]  # unbuffered, since it may be killed


# In a session of its own, Ctrl-C is for the parent, which then ends the child.
_PIPES: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}


def start_worker(entry: str) -> subprocess.Popen[bytes]:
    """Runs `serve` of the module `entry`, for a thread to talk to."""
    return subprocess.Popen(_command(entry), stderr=subprocess.DEVNULL, **_PIPES)


async def start_async_worker(entry: str, env: Mapping[str, str] | None = None) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(*_command(entry), env=env, limit=2**22, **_PIPES)


def parent_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: the pipes from and to its parent. A library's `print` then goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def framed(message: Any) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(_HEADER_BYTES, "big") + body


def write_message(pipe: IO[bytes], message: Any) -> None:
    pipe.write(framed(message))
    pipe.flush()


def read_frame(pipe: IO[bytes]) -> bytes:
    """The next pickle; empty when the other side has gone."""
    return pipe.read(int.from_bytes(pipe.read(_HEADER_BYTES), "big"))


async def receive_frame(pipe: asyncio.StreamReader) -> bytes:
    """The next pickle. Raises `asyncio.IncompleteReadError` when the other side has gone."""
    return await pipe.readexactly(int.from_bytes(await pipe.readexactly(_HEADER_BYTES), "big"))
