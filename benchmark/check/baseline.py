"""The varied prompts, asked alone and under load. `load` and `fidelity` share them, and a saved check holds them."""

from __future__ import annotations

from itertools import cycle, islice

from ..core.replies import Reply
from .prompts import VARIED
from .server import Server
from .store import Probe, Record

LOADED_PROMPTS = 16


def probes(server: Server, label: str, count: int = len(VARIED)) -> list[Probe]:
    prompts = enumerate(islice(cycle(VARIED), count))
    return [Probe(f"{label}/{n}", prompt, server.span, server.plain | server.logprobs) for n, prompt in prompts]


def concurrency(server: Server) -> int:
    return server.entry.fixed_batch_size or LOADED_PROMPTS


async def alone(server: Server, count: int = len(VARIED), label: str = "alone") -> list[Reply]:
    return await server.ask_all(probes(server, label, count))


async def loaded(server: Server, count: int = LOADED_PROMPTS, label: str = "loaded") -> list[Reply]:
    return await server.ask_all(probes(server, label, count), concurrency(server))


async def complete(server: Server) -> None:
    """Asks all that a reference must have answered."""
    await alone(server)
    await loaded(server)


def saved(record: Record, label: str, count: int = len(VARIED)) -> list[Reply] | None:
    """None unless the record has them all."""
    found = (record.reply_named(f"{label}/{n}", prompt) for n, prompt in enumerate(VARIED[:count]))
    replies = [reply for reply in found if reply]
    return replies if len(replies) == count else None


def is_saved(record: Record) -> bool:
    return bool(saved(record, "alone") and saved(record, "loaded", LOADED_PROMPTS))
