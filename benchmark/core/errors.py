"""The errors that users see. Each message names the cause and the fix."""

from __future__ import annotations

import difflib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .introspection import INSTALLED_FOLDERS
from .redaction import redact

_NOT_THE_USERS = (*INSTALLED_FOLDERS, "<")
plugin_folders: list[str] = []  # installed, yet the user's


class BenchError(Exception):
    exit_status = 1

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class ConfigError(BenchError):
    """Bad flags, config or data, found before any request is sent."""

    exit_status = 2


class RunError(BenchError):
    """The run cannot go on."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known word; empty if none is near."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean `{by_lower_case[nearest[0]]}`?" if nearest else ""


def check_keys(given: Iterable[str], known: Iterable[str], where: str) -> None:
    known = sorted(set(known))
    for key in given:
        if key not in known:
            hint = suggestion(str(key), known) or f" Known keys: {', '.join(known) or 'none'}."
            raise ConfigError(f"Unknown key `{key}` in {where}.{hint}")


def missing_extra(what: str, extra: str, least_python: str = "") -> ConfigError:
    needs = f"the `{extra}` extra" + (f", on Python {least_python} or later" if least_python else "")
    return ConfigError(f"{what} needs {needs}. In the project folder, run: pip install '.[{extra}]'")


def user_location(error: BaseException) -> str | None:
    """The innermost file and line of a traceback that belongs to the user."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename.startswith(tuple(plugin_folders)) or not frame.filename.startswith(_NOT_THE_USERS):
            return f"{frame.filename}, line {frame.lineno}"
    return None


@contextmanager
def user_code(doing: str, kind: type[BenchError] = ConfigError) -> Iterator[None]:
    """Report an exception from a user's code by file and line; our own bugs keep their traceback.

    The source line is never quoted, because it may hold a key.
    """
    try:
        yield
    except BenchError:
        raise
    except (Exception, SystemExit) as error:  # `sys.exit(0)` must not pass for a complete run
        if not (location := user_location(error)):
            raise
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise kind(f"{doing} failed at {location}: {type(error).__name__}: {reason}") from None
