"""Entra ID tokens from the user's credential object, renewed before they expire."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...core.errors import ConfigError
from ...core.redaction import remember
from ..engine.faults import Cause, Fault

_MARGIN_SECONDS = 300
_RETRY_SECONDS = 10
_UNDATED_SECONDS = 60  # a function's token has no expiry; such functions renew theirs minutes ahead


class EntraToken:
    """`credential` has `get_token`, as those of azure-identity do, or is a function that returns a token."""

    def __init__(self, credential: Any, scopes: Sequence[str]) -> None:
        self._ask = partial(credential.get_token, *scopes) if hasattr(credential, "get_token") else credential
        if not callable(self._ask) or isinstance(credential, type):
            raise ConfigError(
                "`credential` must be an object with `get_token`, such as azure.identity.AzureCliCredential(), "
                "or a function that returns a token. For a key, use `api_key`."
            )
        self._token, self._renew_at, self._expires_at = "", 0.0, 0.0
        self._renewal: asyncio.Future[None] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A load's workers get the token, but not the future that fetched it."""
        return vars(self) | {"_renewal": None}

    async def header(self) -> dict[str, str]:
        if time.time() >= self._renew_at:
            if not self._renewal or self._renewal.done():
                self._renewal = asyncio.ensure_future(self._renew())
            await asyncio.shield(self._renewal)  # which all waiting requests share
        return {"Authorization": f"Bearer {self._token}"}

    async def _renew(self) -> None:
        try:
            found: Any = await asyncio.to_thread(self._ask)
            found = await found if inspect.isawaitable(found) else found
            now = time.time()
            token, expiry = (
                (found, now + _UNDATED_SECONDS) if isinstance(found, str) else (found.token, found.expires_on)
            )
        except Exception as error:
            if (now := time.time()) < self._expires_at:
                self._renew_at = min(now + _RETRY_SECONDS, self._expires_at)
                return
            message = f"The credential gave no token: {type(error).__name__}: {error}"
            cause = Cause.UNAVAILABLE if self._token else Cause.FATAL
            raise Fault(cause, message, "Sign in to Azure again, then add --reuse.") from None
        remember(token)
        self._token, self._expires_at = token, expiry
        self._renew_at = expiry - min(_MARGIN_SECONDS, (expiry - now) / 2)
