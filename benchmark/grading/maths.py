"""Decides whether two maths answers are equivalent: exactly where that is enough, else in a worker process."""

from __future__ import annotations

import contextlib
import pickle
import signal
import subprocess
import threading
from concurrent.futures import Future
from functools import cache
from typing import Any

from ..core.grades import Grade
from ..core.workers import read_frame, start_worker, write_message
from .maths_exact import comparable_forms, exact_verdict, ordered_parts, with_both_signs
from .maths_words import same_in_words

REVISION = 4
_GRADES = (Grade(False), Grade(True))
_OVER_THE_LIMITS = (signal.SIGPROF, signal.SIGABRT, signal.SIGSEGV)  # time; memory; depth. Asking again cannot help.
_DEEPEST = 4
_MOST_REMEMBERED = 50_000


class MathsComparer:
    """Safe to call from many threads. A worker is started when none is idle, so there is one for each at most."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._lock = threading.Lock()
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._verdicts: dict[tuple[str, str], Future[Grade]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_this_process, (self.seconds,)

    def compare(self, answer: str, gold: str, depth: int = 0) -> Grade:
        if same_in_words(answer, gold):
            return _GRADES[True]
        given, expected = comparable_forms(answer, gold)
        if (verdict := exact_verdict(given, expected)) is not None:
            return _GRADES[verdict]
        first, second = ordered_parts(given), ordered_parts(expected)
        if first and second and depth < _DEEPEST and (shapes := {first[0], second[0]}) - {"", "{}"}:
            if shapes == {"()", str([1] * len(first[1]))}:  # a column vector, written in a line
                shapes = {"()"}
            # Order counts here, though math-verify may read (1, 2) as a set. A tuple's brackets may be left out.
            if (len(shapes) > 1 and shapes != {"", "()"}) or len(first[1]) != len(second[1]):
                return _GRADES[False]
            grades = (self.compare(*pair, depth + 1) for pair in zip(first[1], second[1], strict=True))
            return next((grade for grade in grades if not grade.correct), _GRADES[True])
        return self._once((with_both_signs(given), with_both_signs(expected)))

    def _once(self, pair: tuple[str, str]) -> Grade:
        """Repeats often give the same answer, and at the same time."""
        mine = Future[Grade]()
        with self._lock:
            if len(self._verdicts) >= _MOST_REMEMBERED:
                self._verdicts.clear()
            first = self._verdicts.setdefault(pair, mine)
        if first is mine:
            try:
                mine.set_result(self._ask(*pair))
            except OSError as error:
                mine.set_result(Grade(failed=True, note=f"The maths grader could not run: {error}"))
            if mine.result().failed:
                self._verdicts.pop(pair, None)
        return first.result()

    def close(self) -> None:
        with self._lock:
            workers, idle, self._workers, self._idle = self._workers, self._idle, set(), []
        for worker in workers:
            worker.kill()
        for worker in idle:  # the thread that waits on a busy one clears it away
            self._clear_away(worker)

    def _worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            worker = start_worker(f"{__package__}.maths_worker")
            self._workers.add(worker)
            return worker

    def _ask(self, answer: str, gold: str) -> Grade:
        worker, reply = self._worker(), b""
        assert worker.stdin and worker.stdout
        with contextlib.suppress(BrokenPipeError):
            write_message(worker.stdin, (answer, gold, self.seconds))
            reply = read_frame(worker.stdout)
        if reply:
            with self._lock:
                if worker in self._workers:
                    self._idle.append(worker)
            return _GRADES[pickle.loads(reply)]
        if -(status := self._clear_away(worker)) in _OVER_THE_LIMITS:
            return Grade(False, timed_out=True, note=f"Not decided within {self.seconds:g} s of CPU time and 2 GB")
        return Grade(failed=True, note=f"The maths grader ended with status {status}")

    def _clear_away(self, worker: subprocess.Popen[bytes]) -> int:
        with self._lock:
            self._workers.discard(worker)
        with contextlib.suppress(BrokenPipeError), worker:
            pass
        return worker.wait()


@cache
def _of_this_process(seconds: float) -> MathsComparer:
    """All copies that reach another process share its workers, which end when that process does."""
    return MathsComparer(seconds)
