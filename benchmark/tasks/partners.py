"""Other models that take part in a sample, by role: a simulated user, or a judge of its episode."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError, RunError
from ..core.replies import Reply, Request, Send
from ..models.base import Backend
from ..models.engine.answerer import Answerer
from ..models.engine.budget import Budget
from ..models.engine.client import Activity, Client
from ..models.engine.faults import Cause, Fault, Stopped
from ..models.entry import ModelEntry, build_model

_TICK_SECONDS = 0.1


class Partner:
    """It has one queue, with its own retries and limits, however many models and datasets ask it."""

    _client: Client  # while it is open

    def __init__(self, cfg: dict[str, Any]) -> None:
        self.cfg, self.entry = cfg, build_model(cfg)
        self.paid = 0.0  # once it is closed, where the run has a budget

    @asynccontextmanager
    async def opened(
        self, connect: Callable[[ModelEntry], AbstractAsyncContextManager[Backend]], budget: Budget | None
    ) -> AsyncIterator[None]:
        async with connect(self.entry) as backend:
            self._client = Client(
                self.entry, backend, Activity(self.entry.abbr), True, Answerer(self.entry.policy.same_model), budget
            )
            supervisor = asyncio.create_task(self._supervise())
            try:
                yield
            finally:
                supervisor.cancel()
                self.paid = self._client.paid

    async def _supervise(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            self._client.supervise()

    async def ask(self, request: Request) -> Reply:
        """Its failure fails the sample. The model under test goes on with samples that need no partner."""
        limited = structs.replace(request, max_out_len=self.entry.output_limit(request.max_out_len))
        try:
            return await self._client.ask(limited)
        except Fault as fault:
            cause, failure = fault.cause, fault
        except Stopped:
            assert self._client.stopped_by
            cause, failure = Cause.REFUSED, self._client.stopped_by  # which is not tried again
        message = f"Its {self.entry.abbr} model, at {self.entry.model.address}, failed: {failure.message}"
        raise self.with_own_flags(Fault(cause, message, failure.fix))

    def with_own_flags(self, fault: Fault) -> Fault:
        """A fault's advice names the flags of the model under test."""
        fix = re.sub(r"--(?=url|api-key|model-name)", f"--{self.entry.abbr}-", fault.fix)
        return Fault(fault.cause, fault.message, fix)


async def routed(partners: Mapping[str, Partner], send: Send, request: Request) -> Reply:
    """Ask the partner that a request is addressed to; else the model under test, by `send`."""
    if request.to is None:
        return await send(request)
    if request.to not in partners:
        raise RunError(f"The dataset asks a `{request.to}` model, but its `partners` has no such role.")
    return await partners[request.to].ask(request)


def settings_of(partners: Mapping[str, Partner]) -> dict[str, Any]:
    """They decide an answer as much as the model's own do."""
    return {f"{role} {name}": value for role, each in partners.items() for name, value in each.entry.settings().items()}


def cast(dataset: str, roles: Mapping[str, Any], built: list[Partner]) -> dict[str, Partner]:
    """The partner for each role of a dataset's `partners`. New ones join `built`, and equal ones are shared."""
    partners = {}
    for role, given in roles.items():
        played = given if isinstance(given, str) else role
        if not isinstance(roles.get(played), Mapping):
            raise ConfigError(f"`partners` of `{dataset}`: `{role}` must be a model's entry, or another role.")
        cfg = {"type": "VLLMCustomAPIChat", **roles[played], "abbr": played}
        if cfg.get("url", "") is None:
            raise ConfigError(
                f"`{dataset}` needs a second model as its {played}. Give its address with --{played}-url."
            )
        if all(known.cfg != cfg for known in built):
            built.append(Partner(cfg))
        partners[role] = next(known for known in built if known.cfg == cfg)
    return partners
