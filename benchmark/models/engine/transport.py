"""Makes a protocol's calls with aiohttp, and says what went wrong with a connection."""

from __future__ import annotations

import asyncio
import resource
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
import msgspec
from aiohttp.http import HttpProcessingError
from yarl import URL

from ...core.redaction import redacted_url
from ...core.replies import Reply, Request, Timing
from .connections import CONNECT_SECONDS, Connections
from .faults import Cause, Fault
from .responses import REPLY_LIMIT, Call, Service, ServiceError, read_body, receive, refusal

_LOOK_UP_SECONDS, _POST_SECONDS = 30, 3600
_NETWORK_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError)
_encode = msgspec.json.Encoder().encode


class Http:
    """A backend for any service that speaks JSON over HTTP."""

    def __init__(self, service: Service, proxy: URL | None) -> None:
        self._service, self._connections, self._proxy = service, Connections(proxy), proxy

    @classmethod
    @asynccontextmanager
    async def open(cls, service: Service, url: URL) -> AsyncIterator[Http]:
        raise_open_file_limit()
        http = cls(service, proxy_for(url))
        try:
            yield http
        finally:
            await http._connections.close()

    async def send(self, request: Request, timing: Timing) -> Reply:
        call = await self._service.call(request)
        try:
            response = await self._connections.request("POST", call.url, call.headers, _encode(call.body))
            try:
                more = response.content.readany
                if response.status != 200:
                    raise await refusal(self._service, request, response.status, response.headers, more)
                return await receive(call, response.headers, more, timing)
            finally:
                response.release(reusable=not closes_unannounced(call, response.headers))
        except _NETWORK_ERRORS as error:
            raise self._network_fault(error) from None
        except ServiceError as error:
            fault = self._service.diagnose(200, error.text, request)
            fault.reply = error.reply
            raise fault from None

    async def look_up(self, url: URL, headers: Mapping[str, str], posted: Any = None) -> tuple[int, str]:
        """The status and text of a small request, such as for the list of models. A POST may wait for a model."""
        method, data, seconds = (
            ("GET", b"", _LOOK_UP_SECONDS) if posted is None else ("POST", _encode(posted), _POST_SECONDS)
        )

        async def exchange() -> tuple[int, str]:
            response = await self._connections.request(method, url, headers, data)
            try:
                body = await read_body(response.content.readany, REPLY_LIMIT)
            finally:
                response.release()
            return response.status, (body or b"").decode("utf-8-sig", errors="replace")

        try:
            return await asyncio.wait_for(exchange(), seconds)
        except (*_NETWORK_ERRORS, asyncio.TimeoutError) as error:
            raise self._network_fault(error) from None

    def _network_fault(self, error: Exception) -> Fault:
        if isinstance(error, aiohttp.ClientResponseError):  # whose text would hold the URL
            words = f"HTTP {error.status}: {error.message}"
        elif isinstance(error, HttpProcessingError):
            words = f"The response is not HTTP: {' '.join(error.message.split())}"
        elif isinstance(error, aiohttp.ConnectionTimeoutError):
            words = f"No connection within {CONNECT_SECONDS} s"
        else:
            words = f"{type(error).__name__}: {error}"
        unreached = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
        tls = isinstance(error, aiohttp.ClientSSLError)
        return network_fault(words, self._proxy, connected=not isinstance(error, unreached), tls=tls)


def closes_unannounced(call: Call, headers: Mapping[str, str]) -> bool:
    """llama.cpp offers keep-alive, yet closes after a stream, which would lose the next request."""
    return call.stream and headers.get("Server") == "llama.cpp"


def network_fault(words: str, proxy: URL | None, connected: bool, tls: bool) -> Fault:
    if proxy:
        words += f" (through the proxy {redacted_url(str(proxy))})"
    if tls:
        fix = "Use http:// if the server has no TLS; for a private certificate, set SSL_CERT_FILE."
        return Fault(Cause.UNREACHABLE, words, fix)
    if not connected:
        fix = "Start the server, or give its address with --url."
        return Fault(Cause.UNREACHABLE, words, fix + (" NO_PROXY bypasses the proxy." if proxy else ""))
    return Fault(Cause.TRANSIENT, words, "Check the server's log, and that the URL's scheme and port are right.")


def proxy_for(url: URL) -> URL | None:
    """Looked up once: aiohttp's `trust_env` does it for each request, in a thread."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(f"{url.host}:{url.port}"):
        return None
    redacted_url(proxy)  # remembers its password
    return URL(proxy if "://" in proxy else f"http://{proxy}")


def raise_open_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (2**17, 10_240):  # macOS refuses the first
        with suppress(ValueError, OSError):
            most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
            break
