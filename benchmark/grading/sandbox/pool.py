"""Warm workers, one for each thread that grades at the moment. All evaluators of a process share them."""

from __future__ import annotations

import contextlib
import shutil
import socket
import subprocess
import tempfile
import threading
from typing import Literal

import msgspec
from msgspec import Struct

from ...core.errors import ConfigError
from . import launch
from .inside.wire import receive, send
from .syscalls import seccomp_filter

_SECONDS_TO_START = 120
_HOW_TO_GET_ONE = (
    "It needs Linux on x86-64 or ARM64 with bubblewrap (apt install bubblewrap, dnf install bubblewrap, or "
    "conda install -c conda-forge bubblewrap) and user namespaces; docs/code.md covers Docker and Ubuntu. "
    "Or collect the answers with --mode infer and score them elsewhere. "
    "On a machine that you can afford to lose, --no-sandbox runs the code without one."
)


class SandboxError(Exception):
    """The sandbox broke. This says nothing about the program."""


class Limits(Struct, frozen=True):
    seconds: float = 10  # of CPU time; a program may also wait this long
    megabytes: int = 4096  # of address space
    isolated: bool = True


class Program(Struct, frozen=True):
    """With `tests`, they run after it. With `call`, that function gets stdin's JSON lines. Else it is a script."""

    sources: tuple[str, ...]  # readings of one reply; the first that compiles is run
    prelude: str = ""
    tests: str | None = None
    call: str | None = None


class Execution(Struct, frozen=True):
    status: Literal["finished", "error", "timeout", "broken"]
    detail: str = ""
    reusable: bool = True  # the worker is as it was before
    output: bytes = b""  # what a script printed, or the JSON of what a call returned


class _Worker:
    def __init__(self, isolated: bool) -> None:
        self.isolated = isolated
        command = _sandboxed_command() if isolated else launch.python_command()
        with contextlib.ExitStack() as held:
            scratch = launch.SCRATCH
            if not isolated:
                scratch = held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            self._socket, theirs = map(held.enter_context, socket.socketpair())
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/" if isolated else scratch,
                env=launch.environment(scratch),
                start_new_session=True,  # Ctrl-C is for the run, which then ends its workers
            )
            theirs.close()
            self._held = held.pop_all()
        self._greeted = False

    def run(self, program: Program, limits: Limits, stdin: bytes) -> Execution:
        if not self._greeted:
            settings = {"isolated": self.isolated, "packages": launch.package_folders()}
            self._exchange(settings, seccomp_filter(), _SECONDS_TO_START)
            self._greeted = True
        header, output = self._exchange({"program": program, "limits": limits}, stdin, None)
        return msgspec.structs.replace(msgspec.json.decode(header, type=Execution), output=output)

    def _exchange(self, header: object, payload: bytes, seconds: float | None) -> tuple[bytes, bytes]:
        self._socket.settimeout(seconds)
        with self._socket.makefile("rwb") as channel:
            send(channel, msgspec.json.encode(header), payload)
            return receive(channel)

    def hang_up(self) -> None:
        """The worker then kills its program and exits, as it does when this process dies."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def end(self) -> str:
        """Returns its last words."""
        self.hang_up()
        with self._held:
            try:
                complaint = self._process.communicate(timeout=10)[1]
            except subprocess.TimeoutExpired:
                self._process.kill()
                return "it stopped answering"
        return complaint.decode(errors="replace").strip().rpartition("\n")[2]


def _sandboxed_command() -> list[str]:
    if not seccomp_filter():
        raise SandboxError("this system is not supported")
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxError("`bwrap` is not on the PATH")
    return launch.bubblewrap_command(bwrap)


_lock = threading.Lock()
_idle: dict[bool, list[_Worker]] = {True: [], False: []}  # by whether they are isolated
_busy: set[_Worker] = set()


def run_program(program: Program, limits: Limits, stdin: bytes = b"") -> Execution:
    """Safe to call from several threads. Raises `SandboxError`, and never returns the status `broken`."""
    with _lock:
        try:
            worker = idle.pop() if (idle := _idle[limits.isolated]) else _Worker(limits.isolated)
        except OSError as error:
            raise SandboxError(str(error)) from None
        _busy.add(worker)
    execution = Execution("broken", reusable=False)
    try:
        with contextlib.suppress(OSError, EOFError, msgspec.DecodeError):
            execution = worker.run(program, limits, stdin)
    finally:
        with _lock:
            if kept := execution.reusable and worker in _busy:
                _idle[limits.isolated].append(worker)
            _busy.discard(worker)
        last_words = "" if kept else worker.end()
    if execution.status == "broken":
        raise SandboxError(execution.detail or last_words or "its worker ended")
    return execution


def stop_workers() -> None:
    """Calls under way raise `SandboxError`. A later call starts a new worker."""
    with _lock:
        idle = [*_idle[True], *_idle[False]]
        for worker in (*idle, *_busy):
            worker.hang_up()
        _idle.update({True: [], False: []})
        _busy.clear()
    for worker in idle:
        worker.end()


def check_sandbox(limits: Limits) -> None:
    """Run one right program, so that a machine where none can pass is found before any request."""
    try:
        execution = run_program(Program(("memory = bytes(2**24)",), tests="assert memory"), limits)
    except SandboxError as error:
        if not limits.isolated:
            raise ConfigError(f"Model-written code cannot be run here: {error}.") from None
        problem = str(error).rstrip(".")
        raise ConfigError(f"Model-written code needs a sandbox, and none works: {problem}. {_HOW_TO_GET_ONE}") from None
    if execution.status != "finished":
        raise ConfigError(f"No program can pass here: {execution.detail}. Raise --code-memory or --code-timeout.")
