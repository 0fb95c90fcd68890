"""The layout of a run folder, which is AISBench's plus `run.json` and `grades/`."""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from ..core.errors import ConfigError, RunError, suggestion

_STAMP = re.compile(r"\d{8}_\d{6}")
# Separators, a leading dot, and the ending that would make one dataset another's list of failures.
_UNSAFE = re.compile(r"[/\\%\x00-\x1f]|^\.|_(?=failed$)")
_LONGEST_NAME = 200  # bytes; file systems allow 255, and endings are added
PARTS_OF_A_RUN = ("run.json", "predictions", "performances")  # a folder with one of these is a run


def file_name(abbr: str) -> str:
    """One path component for an abbr; different abbrs give different names."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", abbr)
    if len(encoded := name.encode()) <= _LONGEST_NAME:
        return name
    return f"{encoded[: _LONGEST_NAME - 17].decode(errors='ignore')}-{hashlib.sha256(encoded).hexdigest()[:16]}"


def stamps() -> Iterator[str]:
    """Now, then each following second, for when a name is taken."""
    moment = datetime.now()
    while True:
        yield moment.strftime("%Y%m%d_%H%M%S")
        moment += timedelta(seconds=1)


def write_error(path: Path, error: OSError) -> RunError:
    return RunError(f"Cannot write {path}: {error.strerror}. Stored answers are safe: fix that, then add --reuse.")


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Any]:
    """A binary file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise write_error(path, error) from None
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value, enc_hook=jsonable)) + b"\n")


def jsonable(value: Any) -> Any:
    """For values from users' code: NumPy's as Python's, any other as text."""
    return value.tolist() if hasattr(value, "tolist") else "".join(str(value))


class RunFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def create(cls, work_dir: Path) -> RunFolder:
        for stamp in stamps():
            try:
                work_dir.mkdir(parents=True, exist_ok=True)
                (work_dir / stamp).mkdir()
                break
            except OSError as error:
                if not (isinstance(error, FileExistsError) and work_dir.is_dir()):
                    raise ConfigError(f"Cannot create {work_dir}: {error.strerror}. Set --work-dir.") from None
        return cls(work_dir / stamp)

    @classmethod
    def newest_first(cls, work_dir: Path) -> list[RunFolder]:
        return [cls(path) for path in sorted(work_dir.glob("*/"), reverse=True) if _STAMP.fullmatch(path.name)]

    @classmethod
    def find(cls, work_dir: Path, name: str) -> RunFolder:
        """An existing run: `latest`, a stamp in the work folder, or a path."""
        runs = [run.root.name for run in cls.newest_first(work_dir)]
        if name == "latest" and runs:
            return cls(work_dir / runs[0])
        for root in (work_dir / name, Path(name).expanduser()):
            if any((root / part).exists() for part in (*PARTS_OF_A_RUN, ".lock")):
                return cls(root)
        which = "to reuse" if name == "latest" else f"`{name}`"
        raise ConfigError(f"No run {which} in {work_dir}.{suggestion(name, runs) or ' Check --work-dir.'}")

    @property
    def has_answers(self) -> bool:
        return any(not path.stem.endswith("_failed") for path in self.root.glob("predictions/*/*.jsonl"))

    @property
    def has_loads(self) -> bool:
        return any(self.root.glob("performances/*/loads/*.json"))

    @property
    def is_check(self) -> bool:
        return (self.root / "checks").is_dir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Only one process writes a run. The system drops the lock when that process ends."""
        try:
            lock = (self.root / ".lock").open("a")
        except OSError as error:
            raise write_error(self.root, error) from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ConfigError(f"Another process is writing {self.root}. Wait for it, or stop it.") from None
            yield

    def file(self, kind: str, model: str, dataset: str, ending: str) -> Path:
        """Such as `file("predictions", model, dataset, ".jsonl")`."""
        return self.root / kind / file_name(model) / (file_name(dataset) + ending)

    def summary(self, stamp: str, ending: str) -> Path:
        return self.root / "summary" / f"summary_{stamp}{ending}"

    def new_stamp(self) -> str:
        """A name for this invocation's summary that no earlier one has."""
        taken = [path.stem.removeprefix("summary_") for path in self.root.glob("summary/summary_*.json")]
        if not taken and not (self.root / "configs").exists() and _STAMP.fullmatch(self.root.name):
            return self.root.name
        return next(stamp for stamp in stamps() if stamp not in taken and stamp != self.root.name)
