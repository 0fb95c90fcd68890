"""Unrecorded requests before a load. They show whether the server answers, and whether it counts tokens."""

from __future__ import annotations

import asyncio
import secrets
from time import perf_counter

from msgspec import structs

from ...core.replies import Reply, Request, Timing
from ...models.base import Backend
from ...models.engine.faults import Cause, Fault
from ...tasks.job import Job
from .worker import HOPELESS, with_text

_OUTPUT_LIMIT, _PATIENCE_SECONDS = 16, 600


async def warm_up(backend: Backend, job: Job, count: int) -> Reply | None:
    """Returns a reply, if any came. Raises `Fault` if every attempt shows that no request can succeed."""
    request, reply, faults = job.first_request(), None, []
    limit = min(request.max_out_len or _OUTPUT_LIMIT, _OUTPUT_LIMIT)
    for _ in range(count):
        # A first word of its own keeps the load's prompts out of the server's prefix cache.
        prompt = with_text(request.prompt, 0, f"{secrets.token_hex(3)} ".__add__)
        try:
            reply = await _send(backend, structs.replace(request, prompt=prompt, max_out_len=limit, stop=()), job)
        except Fault as fault:
            faults.append(fault)
    if faults and not reply and all(fault.cause in HOPELESS for fault in faults):
        raise faults[-1]
    return reply


async def _send(backend: Backend, request: Request, job: Job) -> Reply:
    patience = job.model.policy.timeout or _PATIENCE_SECONDS
    try:
        return await asyncio.wait_for(backend.send(request, Timing(perf_counter())), patience)
    except asyncio.TimeoutError:
        raise Fault(Cause.STALLED, f"No reply after {patience:g} s") from None
