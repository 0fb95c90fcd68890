"""A replica's process: requests on standard input, answers on standard output."""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
from functools import partial
from queue import SimpleQueue
from typing import IO

from ...core.errors import BenchError
from ...core.workers import parent_pipes, read_frame, write_message
from .messages import Failure, Ready


def serve() -> None:
    requests, answers = parent_pipes()
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, inbox), daemon=True).start()

    send = partial(write_message, answers)

    try:
        gc.disable()  # importing torch and transformers makes a million objects, and no garbage
        from .loading import load
        from .scheduler import Scheduler

        loaded = load(*pickle.loads(inbox.get()))
        gc.freeze()
        gc.enable()
        send(Ready(loaded.replicas, loaded.batch_size))
        Scheduler(loaded.codec, loaded.engine, loaded.batch_size, send).serve(inbox)
    except BrokenPipeError:
        pass
    except Exception as error:
        send(Failure(str(error) if isinstance(error, BenchError) else f"{type(error).__name__}: {error}"))
    sys.stderr.flush()
    os._exit(1)


def _receive(pipe: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """Ends the process when the run has gone, however it went."""
    while frame := read_frame(pipe):
        inbox.put(frame)
    os._exit(0)
