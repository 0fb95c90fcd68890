"""A check's part of a run folder: for each server, who it was, and every reply that it gave."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

from ..core.errors import ConfigError
from ..core.messages import Prompt
from ..core.redaction import without_keys
from ..core.replies import Reply
from ..store.folder import RunFolder, replacing, write_error, write_json

Role = Literal["server", "reference"]


class Probe(Struct, frozen=True):
    """One request of a check. Checks that use the same name share its reply."""

    name: str
    prompt: Prompt
    max_out_len: int
    parameters: dict[str, Any] = {}
    stream: bool = False

    def again(self, label: object, **changes: Any) -> Probe:
        """The same request, to be sent once more."""
        return structs.replace(self, name=f"{self.name}/{label}", **changes)


class Identity(Struct):
    abbr: str
    model: str
    address: str
    settings: dict[str, Any]


class _Line(Struct):
    probe: Probe
    reply: Reply


class Record:
    """`checks/ROLE.json` says who answered, and `checks/ROLE.jsonl` has a line for each reply."""

    def __init__(self, folder: RunFolder, role: Role) -> None:
        self._about = folder.root / "checks" / f"{role}.json"
        self._path = self._about.with_suffix(".jsonl")
        self._lines: dict[str, _Line] = {}
        with suppress(FileNotFoundError):
            for text in self._path.read_bytes().splitlines():
                with suppress(msgspec.MsgspecError, UnicodeDecodeError):  # torn by a kill
                    line = msgspec.json.decode(text, type=_Line)
                    self._lines[line.probe.name] = line

    @property
    def replies(self) -> list[Reply]:
        return [line.reply for line in self._lines.values()]

    def identity(self) -> Identity | None:
        try:
            return msgspec.json.decode(self._about.read_bytes(), type=Identity)
        except FileNotFoundError:
            return None
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise ConfigError(f"{self._about} is damaged ({error}). Run that check afresh.") from None

    def identify(self, identity: Identity) -> None:
        """One record is one server's."""
        known = self.identity()
        if known and (known.address, known.settings) != (identity.address, identity.settings):
            raise ConfigError(
                f"That run checked {known.model} at {known.address}, and the server or its settings have changed. "
                "Leave out --reuse."
            )
        write_json(self._about, identity)

    def reply_to(self, probe: Probe) -> Reply | None:
        line = self._lines.get(probe.name)
        return line.reply if line and line.probe == probe else None

    def reply_named(self, name: str, prompt: Prompt) -> Reply | None:
        """Whatever its parameters were, since each server is sent only those that it takes."""
        line = self._lines.get(name)
        return line.reply if line and line.probe.prompt == prompt else None

    def add(self, probe: Probe, reply: Reply) -> None:
        self._lines[probe.name] = line = _Line(probe, reply)
        try:
            with self._path.open("ab") as file:
                file.write(b"\n" + without_keys(msgspec.json.encode(line)))
        except OSError as error:
            raise write_error(self._path, error) from None

    def copy_to(self, folder: RunFolder) -> Record:
        """As that run's reference, so that it does not depend on this one."""
        for path in (self._about, self._path):
            content = path.read_bytes()
            with replacing(folder.root / "checks" / f"reference{path.suffix}") as file:
                file.write(content)
        return Record(folder, "reference")
