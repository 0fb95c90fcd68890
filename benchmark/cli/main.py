"""The entry point."""

from __future__ import annotations

import gc
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Sequence

from ..config.options import Options
from ..core.errors import BenchError
from ..core.redaction import log, redact
from .flags import parse_options
from .lookup import listing, search

_INTERRUPTED = 130


class _Stderr(logging.Handler):
    """Looks `sys.stderr` up each time, since the live display replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    log.handlers, log.propagate = [_Stderr()], False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a character still gets the scores
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options = parse_options(sys.argv[1:] if words is None else words)
        log.setLevel(logging.DEBUG if options.debug else logging.INFO)
        if options.search or options.list is not None:
            print(
                search(options) if options.search else listing(options.list or "", options.config_dir),
                flush=True,
            )
            return 0
        return _run(options)
    except BenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception:
        print(redact(traceback.format_exc()), file=sys.stderr)
        return 1


def _run(options: Options) -> int:
    gc.disable()  # by default, a tenth of a fast run goes to looking for cycles, most of it among the modules
    from ..api import execute
    from .progress import ConsoleWatcher

    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    outcome = execute(options, ConsoleWatcher())
    if outcome.text:
        print(outcome.text, flush=True)
    for error in outcome.errors:
        print(f"Error: {redact(error)}", file=sys.stderr)
    return outcome.exit_status
